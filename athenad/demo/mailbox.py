"""Generated mail. Every sender is a role or a made-up business at a reserved domain."""

import random
import re
from collections.abc import Iterator
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from typing import NamedTuple

from athenad.domain.mail import DAY

OWNER = "Me <me@home.example>"


class Theme(NamedTuple):
    """In the texts, {a|b} is one of a and b, and # is a number."""

    senders: str
    subjects: str
    sentences: str
    list_id: str = ""
    list_name: str = ""
    is_bulk: bool = False  # it says how to unsubscribe
    takes_posts: bool = False


THEMES = {
    "Finance/Bills": Theme(
        "City Power <billing@power.example>; Water Board <accounts@water.example>; Fibre Net <invoice@fibre.example>",
        "Your {electricity|water|broadband} bill is ready; Invoice #; Payment {received|reminder}; Direct debit due",
        "The amount due is # euros; We will collect the payment by direct debit; Your meter reading was #; "
        "The invoice covers the last billing period; Your tariff stays the same; View the statement in your account",
    ),
    "Work/Lighthouse": Theme(
        "Project Lead <lead@studio.example>; Build Server <ci@studio.example>; Design Team <design@studio.example>",
        "Lighthouse sprint {review|planning}; Build # {failed|passed}; {Dashboard|Login} mockups; Release checklist",
        "The staging deploy is blocked on the migration; Please review the pull request before standup; The client "
        "wants the dashboard in this release; I moved two tickets to the next sprint; The regression tests pass again",
    ),
    "Work/Hiring": Theme(
        "Recruiting <recruiting@studio.example>; Talent Agency <agent@talent.example>",
        "Interview on {Monday|Thursday}; New candidate for the {backend|designer} role; Offer {approved|declined}",
        "The candidate has # years of experience; Their CV and portfolio are attached; Please add your interview "
        "feedback; We should agree on the salary range; References came back positive; The vacancy closes soon",
    ),
    "Travel": Theme(
        "Blue Air <tickets@blueair.example>; Harbour Hotel <stay@harbour.example>; Rail Link <trips@rail.example>",
        "Booking # confirmed; Check in for your flight to {Lisbon|Oslo|Vienna}; Your {train|hotel} reservation",
        "Boarding closes thirty minutes before departure; Your seat is #; One piece of luggage is included; "
        "Breakfast is served on the terrace; Bring your passport; Your itinerary is below; Have a pleasant journey",
    ),
    "Family": Theme(
        "Mum <mum@family.example>; Grandpa <grandpa@family.example>; Big Sister <sister@family.example>",
        "Sunday {lunch|walk}?; {Birthday|Holiday} photos; The twins say hello; Cake for the party",
        "The children loved their presents; Come early and bring a salad; Your cousin is visiting at the weekend; "
        "The dog has learned to open doors; Call when you get home; Lots of love from all of us",
    ),
    "Garden": Theme(
        "Allotment Society <plots@allotment.example>; Seed Shop <hello@seeds.example>",
        "Time to sow {tomatoes|beans|leeks}; Compost delivery; Seed swap; {Slugs|Frost} on the allotment",
        "Seedlings need hardening off before planting; Mulch keeps the soil moist; The greenhouse key is in the shed; "
        "Prune the roses before they bud; The harvest of potatoes was early; Water the beds in the evening",
    ),
    "Choir": Theme(
        "Choir Secretary <secretary@choir.example>; Conductor <conductor@choir.example>",
        "Choir rehearsal {moved|tonight|notes}; Concert {programme|tickets}; Music for {sopranos|tenors}",
        "We start with the requiem; Altos and basses meet early; Bring your sheet music and a pencil; "
        "The organist joins the dress rehearsal; The choir sings in the cathedral; Learn the second verse by heart",
    ),
    "Cycling": Theme(
        "Cycling Club <rides@pedal.example>; Bike Workshop <repairs@spokes.example>",
        "Saturday cycling route; Your bike is {ready|serviced}; {Hill|Coast} ride of # km; Club jersey order",
        "Helmets are required on every ride; We replaced the chain and brakes; The climb is steep after the bridge; "
        "Check your tyres and carry a pump; The peloton stops at the cafe; The cycling club leaves at nine",
    ),
}
FILED = ("Finance/Bills", "Work/Lighthouse", "Work/Hiring", "Travel", "Family")
UNSORTED = ("Garden", "Choir", "Cycling")
NEWSLETTER = Theme(
    "Night Sky Weekly <issue@nightsky.example>",
    "This week: {Saturn|a comet|the full moon}; Issue #: meteors; Why telescopes love {the cold|the dark}",
    "In this issue, why Jupiter has stripes; Our essay this week is on the nebula that binoculars reveal; "
    "We explain what astronomers learn from an eclipse; Readers sent in their pictures of the galaxy; "
    "Also worth reading, a short history of the star atlas; Our podcast asks how dark the sky once was",
    list_id="weekly.nightsky.example",
)
# One address sends all three, with the same headers.
OFFERS = Theme(
    "Trail Outfitters <hello@trail.example>",
    "{20|30|40}% off {boots|tents|rain jackets}; Last chance: our {summer|winter} sale ends tonight; New in the shop",
    "Save on hundreds of styles this weekend only; Use the code TRAIL# at the checkout; Shop our best sellers now; "
    "Free delivery for members all week; Discover the new collection; Hurry while stocks last",
    is_bulk=True,
)
RECEIPTS = OFFERS._replace(
    subjects="Your receipt for order #; Thank you for your order #",
    sentences="We have received your order and are packing it; Your order comes to # euros, paid by card; "
    "Keep this receipt for any returns; The items that you ordered are listed below",
)
ALERT = OFFERS._replace(
    subjects="About your order #",
    sentences="Your card was declined, so we could not take the payment; Please update your card by tomorrow; "
    "Otherwise the order will be cancelled",
)
STRANGER = Theme(
    "Chess Puzzles <daily@chess.example>",
    "A knight fork in three",
    "White sacrifices a bishop; Black castles too late; Checkmate follows along an open file; Solve it blindfolded",
)
_PLEASANTRIES = ("Thanks", "Let me know what you think", "More soon", "Kind regards", "See below for details")


class Letter(NamedTuple):
    folder: str
    date: int
    content: bytes


def write(theme: Theme, rng: random.Random, date: int, *, outgoing: bool = False) -> bytes:
    def fill(text: str) -> str:
        text = re.sub(r"\{(.*?)\}", lambda choices: rng.choice(choices[1].split("|")), text)
        return re.sub("#", lambda _: str(rng.randint(2, 400)), text)

    other = rng.choice(theme.senders.split("; "))
    mail = EmailMessage(SMTP)
    list_address = theme.list_id.replace(".", "@", 1) if theme.takes_posts else None
    mail["From"], mail["To"] = (OWNER, list_address or other) if outgoing else (other, list_address or OWNER)
    mail["Subject"] = ("Re: " if outgoing else "") + fill(rng.choice(theme.subjects.split("; ")))
    mail["Date"] = formatdate(date)
    mail["Message-ID"] = f"<{rng.getrandbits(64):x}@mail.example>"
    if theme.list_id and not outgoing:
        mail["List-Id"] = f"{theme.list_name} <{theme.list_id}>".strip()
    if list_address and not outgoing:
        mail["List-Post"] = f"<mailto:{list_address}>"
    if theme.is_bulk and not outgoing:
        mail["List-Unsubscribe"] = "<https://mailer.example/stop>"
    mail.set_content(fill(".\n".join([*rng.sample(theme.sentences.split("; "), 3), rng.choice(_PLEASANTRIES)])) + ".")
    return mail.as_bytes()


def history(now: int, each: int = 28) -> Iterator[Letter]:
    """Half a year of filed mail with one slip, an unsorted archive, and some sent and waiting mail."""
    rng = random.Random(1)
    plan = [(name, name) for name in FILED] * each + [("Archive", name) for name in UNSORTED] * each
    plan += [("Family", "Finance/Bills"), ("Sent", "Work/Hiring"), ("Sent", "Family"), ("Trash", "Travel")]
    for folder, theme in plan:
        date = now - rng.randint(2 * DAY, 180 * DAY)
        yield Letter(folder, date, write(THEMES[theme], rng, date, outgoing=folder == "Sent"))
    for hours, theme in enumerate(("Travel", "Work/Hiring", "Travel", "Finance/Bills"), 20):
        yield Letter("INBOX", now - hours * 3600, write(THEMES[theme], rng, now - hours * 3600))
    for weeks in range(1, each):
        date = now - weeks * 7 * DAY
        yield Letter("Newsletters", date, write(NEWSLETTER, rng, date))
    for folder, shops in (("Promotions", OFFERS), ("Receipts", RECEIPTS)) * (each // 2):
        date = now - rng.randint(2 * DAY, 180 * DAY)
        yield Letter(folder, date, write(shops, rng, date))


def arrivals(now: int) -> list[Letter]:
    rng = random.Random(2)
    themes = (NEWSLETTER, OFFERS, ALERT, RECEIPTS, THEMES["Work/Hiring"], THEMES["Family"], STRANGER)
    return [Letter("INBOX", now, write(theme, rng, now)) for theme in themes]
