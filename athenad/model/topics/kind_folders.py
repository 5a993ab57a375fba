"""The folder for a kind of mail: the one that the owner keeps for it, or the name of a new one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from athenad.domain.folders import folded, leaf
from athenad.domain.kinds import BROADCASTS, TRANSACTIONS, FiledFrom, MailKind

MOSTLY, HALF, A_GOOD_PART = 2 / 3, 0.5, 0.2
FEW = 3  # messages, which say nothing of a folder yet
# One sender's folder is not its kind's, nor is that of one journey, or of the school.
MIN_SENDERS, MIN_SENDERS_OF = 2, {MailKind.TRAVEL: 3, MailKind.NOTICE: 3}

# What people call it. A new folder gets the first name.
_NAMES = {
    MailKind.PERSON: "People, Personal, Persönlich, Leute, Personnel, Personas, Personale, Pessoal, Persoonlijk, 個人",
    MailKind.LIST: "Mailing lists, Lists, Mailinglisten, Listen, Listes, Listas, Liste, Lijsten, メーリングリスト",
    MailKind.OFFER: "Promotions, Promos, Offers, Deals, Ads, Werbung, Angebote, Offres, Pubs, Publicité, Promociones, "
    "Ofertas, Publicidad, Promozioni, Offerte, Pubblicità, Promoções, Aanbiedingen, Reclame, 広告, プロモーション",
    MailKind.NEWSLETTER: "Newsletters, Newsletter, News, Infolettres, Boletines, Boletins, Nieuwsbrieven, メルマガ, "
    "ニュースレター",
    MailKind.SOCIAL: "Social, Social media, Soziale Netzwerke, Réseaux sociaux, Redes sociales, Redes sociais, "
    "Sociale media, SNS, ソーシャル",
    MailKind.PURCHASE: "Purchases, Receipts, Orders, Shopping, Bestellungen, Einkäufe, Belege, Quittungen, Achats, "
    "Commandes, Reçus, Compras, Pedidos, Recibos, Acquisti, Ordini, Ricevute, Encomendas, Aankopen, Bestellingen, "
    "買い物, 注文, 領収書",
    MailKind.FINANCE: "Finance, Finances, Money, Bank, Banking, Bills, Finanzen, Rechnungen, Banque, Factures, "
    "Finanzas, Banco, Facturas, Finanze, Banca, Bollette, Finanças, Faturas, Financiën, Facturen, お金, 銀行, 金融",
    MailKind.TRAVEL: "Travel, Trips, Bookings, Reisen, Voyages, Viajes, Viaggi, Viagens, Reizen, 旅行",
    MailKind.ACCOUNT: "Accounts, Logins, Konten, Zugänge, Comptes, Cuentas, Account, アカウント",
    MailKind.NOTICE: "Notices, Mitteilungen, Avis, Avisos, Avvisi, Mededelingen, お知らせ",
}


def name_for(kind: MailKind) -> str:
    return _NAMES[kind].partition(",")[0]


def owners_folder(kind: MailKind, paths: Mapping[int, str], filed: Iterable[FiledFrom]) -> int | None:
    """By what it holds, whatever its name. Else by its name, unless it holds something else."""
    held: defaultdict[int, Counter[MailKind]] = defaultdict(Counter)
    senders = Counter[int]()
    for one in (one for one in filed if one.folder in paths):
        held[one.folder][one.kind] += one.messages
        senders[one.folder] += one.kind is kind
    fitting = [folder for folder, _ in senders.most_common() if _is_full_of(kind, held[folder])]
    # People and lists are filed by what they are about, so no folder of theirs is for all the rest.
    if fitting and kind in BROADCASTS | TRANSACTIONS:
        needed = max(MIN_SENDERS_OF.get(kind, MIN_SENDERS), HALF * sum(senders[folder] for folder in fitting))
        if senders[fitting[0]] >= needed:
            return fitting[0]
    names = [folded(name) for name in _NAMES[kind].split(", ")]
    named = [folder for folder, path in paths.items() if folded(leaf(path)) in names and _may_hold(kind, held[folder])]
    return min(named, key=lambda one: (-senders[one], names.index(folded(leaf(paths[one]))), paths[one]), default=None)


def _is_full_of(kind: MailKind, held: Counter[MailKind]) -> bool:
    """One folder may be for offers and newsletters alike, or for receipts and bills."""
    return held[kind] >= max(FEW, A_GOOD_PART * held.total()) and _its_like(kind, held) >= MOSTLY * held.total()


def _may_hold(kind: MailKind, held: Counter[MailKind]) -> bool:
    told = held.total() - held[MailKind.UNKNOWN]
    return told <= FEW or _its_like(kind, held) >= (1 - MOSTLY) * told


def _its_like(kind: MailKind, held: Counter[MailKind]) -> int:
    return sum(held[like] for like in kind.family)
