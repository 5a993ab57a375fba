"""Whose a host name is."""

from functools import cache, lru_cache

from publicsuffixlist import PublicSuffixList


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]


@lru_cache(maxsize=4096)
def registered_domain(host: str) -> str | None:
    """Of news.example.co.uk, example.co.uk."""
    return _public_suffixes().privatesuffix(host)


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList(only_icann=True)
