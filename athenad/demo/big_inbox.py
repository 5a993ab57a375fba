"""The generated mailbox of an owner who has never filed anything."""

import random
from collections.abc import Iterator

from athenad.demo.mailbox import ALERT, NEWSLETTER, OFFERS, RECEIPTS, THEMES, Letter, Theme, write
from athenad.domain.folders import INBOX
from athenad.domain.mail import DAY

BEEKEEPERS = Theme(
    "Club Chair <chair@apiary.example>; Hive Inspector <inspector@county.example>; New Member <new@webmail.example>",
    "{Re: |}[Beekeepers] {Swarm in the orchard|Varroa count|Extractor to lend|Winter feeding|Queen marking}",
    "The brood pattern looks healthy; Wear a veil and light the smoker first; The supers are nearly full of honey; "
    "Fondant goes on above the cluster; Count the mites on the tray; The queen is marked blue this year",
    list_id="members.apiary.example",
    takes_posts=True,
)
NEIGHBOURS = Theme(
    "Number Four <four@webmail.example>; Corner House <corner@post.example>; Street Rep <rep@post.example>",
    "{Re: |}{Bin day moves|Lost cat|Street party|Roadworks on the hill|Ladder wanted}",
    "The council has put up a notice; Please move your cars by eight; We have spare trestle tables; "
    "The pavement will be dug up again; Knock if you have seen her; The lamp post is still out",
    list_id="g4471.groups.example",
    list_name="Orchard Street mailing list",
    takes_posts=True,
)
PARCELS = Theme(
    "Parcel Post <no-reply@parcelpost.example>; Parcel Post <notifications@mail.parcelpost.example>",
    "Parcel # is {on its way|out for delivery|delivered}",
    "The courier arrives between nine and one; It was left in your safe place; Track it with the number above; "
    "You can choose a locker instead; A signature is needed",
)
SMALL_NEWSLETTERS = [
    Theme(
        f"{name} <hello@{host}.example>",
        f"{name} newsletter: {{this month's|the season's}} {{stories|news}}",
        f"In this issue we look back on a year at the {host}; Meet the volunteer of the month; Read our interview "
        "with the founder; Here is what our readers wrote; This edition ends with a quiz",
        list_id=f"news.{host}.example",
    )
    for name, host in (("Town Library", "library"), ("Old Cinema", "cinema"), ("Corner Bakery", "bakery"))
]
BOOKINGS = Theme(
    "Blue Air <tickets@blueair.example>; Harbour Hotel <bookings@harbour.example>",
    "Your booking for {Lisbon|Oslo|Vienna} is confirmed",
    "Your booking reference is B#; Your itinerary is below; Check-in opens on the day before you travel; "
    "We wish you a pleasant trip",
)
SIZES = {
    BEEKEEPERS: 48,
    NEIGHBOURS: 30,
    NEWSLETTER: 26,
    **dict.fromkeys(SMALL_NEWSLETTERS, 5),
    OFFERS: 20,
    RECEIPTS: 8,
    PARCELS: 16,
    BOOKINGS: 8,
    THEMES["Choir"]: 24,
    THEMES["Work/Lighthouse"]: 24,
}


def history(now: int) -> Iterator[Letter]:
    rng = random.Random(3)
    dated = [(now - rng.randint(DAY, 360 * DAY), theme) for theme, size in SIZES.items() for _ in range(size)]
    for date, theme in sorted(dated):
        yield Letter(INBOX, date, write(theme, rng, date))


def arrivals(now: int) -> list[Letter]:
    rng = random.Random(4)
    return [Letter(INBOX, now, write(theme, rng, now)) for theme in (OFFERS, ALERT, NEIGHBOURS, THEMES["Choir"])]
