"""Whether a domain is an organisation's, or one at which anybody can have an address."""

# By the first label of the registered domain, since most have many endings.
_OPEN_TO_ALL = (
    "126 139 163 189 abv aim alice aliyun aol arcor att bellsouth bigpond bk bluewin bol btinternet centrum charter "
    "comcast cox daum disroot docomo duck earthlink email ezweb fastmail foxmail free freemail freenet gmail gmx "
    "googlemail hanmail hey home hotmail hushmail icloud iinet inbox interia kakao kpnmail laposte libero list live "
    "mac magenta mail mailbox mailfence me msn nate naver netscape o2 onet online op optonline optusnet orange "
    "outlook pm pobox posteo proton protonmail qq rambler rediffmail riseup rocketmail rogers runbox sapo sbcglobal "
    "seznam sfr shaw sina sky skynet sohu startmail sympatico t-online talktalk telenet telia telus terra tiscali "
    "tuta tutamail tutanota ukr uol verizon virgilio virginmedia wanadoo web windowslive wp xs4all xtra ya yahoo "
    "yandex yeah ymail ziggo zoho zohomail"
)


def is_an_organisations(registered_domain: str) -> bool:
    return registered_domain.partition(".")[0] not in _OPEN_TO_ALL.split()
