"""Which organisation an address belongs to. At a mail provider's domain, anybody can have one."""

from athenad.text.domains import domain_of, registered_domain

_PROVIDERS_WITH_MANY_ENDINGS = "aol fastmail gmail gmx hotmail live outlook protonmail tiscali tutanota yahoo yandex"
_PROVIDERS = (
    "126.com 139.com 163.com 189.cn abv.bg aim.com alice.it arcor.de att.net bellsouth.net bigpond.com bk.ru "
    "bluewin.ch bol.com.br btinternet.com centrum.cz charter.net comcast.net cox.net daum.net disroot.org duck.com "
    "earthlink.net email.cz foxmail.com free.fr freemail.hu freenet.de googlemail.com hanmail.net hey.com hushmail.com "
    "icloud.com inbox.lv inbox.ru interia.pl kakao.com kpnmail.nl laposte.net libero.it list.ru mac.com magenta.de "
    "mail.com mail.de mail.ru mailbox.org mailfence.com me.com msn.com nate.com naver.com netscape.net o2.pl onet.pl "
    "op.pl optonline.net optusnet.com.au orange.fr pm.me pobox.com posteo.de posteo.net proton.me qq.com rambler.ru "
    "rediffmail.com riseup.net rocketmail.com rogers.com runbox.com sapo.pt sbcglobal.net seznam.cz sfr.fr shaw.ca "
    "sina.com sky.com skynet.be sohu.com startmail.com sympatico.ca t-online.de talktalk.net telenet.be telia.com "
    "telus.net terra.com.br tuta.com tuta.io ukr.net uol.com.br verizon.net virgilio.it virginmedia.com wanadoo.fr "
    "web.de windowslive.com wp.pl xs4all.nl xtra.co.nz ya.ru yeah.net ymail.com ziggo.nl zoho.com zohomail.com"
)


def organisation_of(address: str) -> str | None:
    """Its registered domain."""
    domain = registered_domain(domain_of(address)) if "@" in address else None
    if domain is None or domain in _PROVIDERS.split():
        return None
    return None if domain.partition(".")[0] in _PROVIDERS_WITH_MANY_ENDINGS.split() else domain
