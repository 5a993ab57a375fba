"""A few firms that send offers, receipts and alerts from one address, all with List-Unsubscribe."""

import time
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate

from athenad.domain.mail import DAY
from tests.support.owner import SEEN, WORK

OFFERS, RECEIPTS, MONEY, NEWS_IN_POLISH = "Deals", "Receipts", "Money", "Gazetka"
LARCH, KETTLE, BANK, POLISH = "Larch", "Kettle", "Millbank", "Sklepik"
GOODS = ("boots", "jackets", "lamps", "rugs", "towels", "chairs", "mugs", "tents", "socks", "kites", "pans", "hats")
WARES = ("red enamel jugs", "large oak trays", "plain linen cloths", "small copper moulds", "deep glass bowls")
FOOTER = "Help | Privacy | Unsubscribe"
STATEMENT = ("Your statement is ready", "Your monthly statement is now available. Your balance is £{}.20.")
PROMOCJA = ("Gazetka na ten tydzień", "Świeże warzywa i owoce taniej o {} procent. Zapraszamy do naszych sklepów.")


def written(owner, sender, subject, text, days_ago=0, **head):
    mail, host, number = EmailMessage(SMTP), f"{sender.lower()}.example", owner.rng.randrange(11, 60)
    mail["From"], mail["To"], mail["Subject"] = f"{sender} <hello@{host}>", "me@home.example", subject
    mail["Date"] = formatdate(time.time() - days_ago * DAY)
    mail["Message-ID"] = f"<{owner.rng.getrandbits(64):x}@{host}>"
    mail["List-Unsubscribe"] = f"<https://{host}/stop>"
    for name, value in head.items():
        del mail[name.replace("_", "-")]
        mail[name.replace("_", "-")] = value
    mail.set_content(f"{text.format(number)}\n\n{sender} | {FOOTER}")
    return mail.as_bytes()


def offer(goods):
    return (
        f"Sale: 30% off {goods}",
        f"Save on all our {goods} this weekend. Shop the new collection, with free delivery.",
    )


def receipt(goods):
    return "Thanks for your order", f"We have received your order of two {goods}. Total paid: £{{}}.50, by card."


def learn_a_modern_mailbox(owner, athena):
    def put(path, sender, texts, flags):
        owner.put(path, [written(owner, sender, *words, 3 + 4 * n) for n, words in enumerate(texts)], flags)

    put(OFFERS, LARCH, map(offer, GOODS), ())
    put(RECEIPTS, LARCH, map(receipt, GOODS[:4]), (SEEN,))
    put(RECEIPTS, KETTLE, map(receipt, WARES), (SEEN,))
    put(MONEY, BANK, [STATEMENT] * 10, (SEEN,))
    put(NEWS_IN_POLISH, POLISH, [PROMOCJA] * 10, ())
    owner.fill(WORK, count=8)
    athena.run()
