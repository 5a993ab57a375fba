"""`evaluate --experiment tidy` on list mail, with each of its most frequent posters in turn as the owner.

python -m scripts.benchmark_tidy spamassassin-ham
"""

import argparse
from collections import Counter
from pathlib import Path

from athenad.config.schema import default_settings
from athenad.evaluate import corpus
from athenad.evaluate.tidy import tidy_experiment

OWNERS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mail", type=Path, help="mail from mailing lists, in any folders")
    posts = [mail for _, mail in corpus.read(parser.parse_args().mail) if mail and mail.sender.list_id]
    totals: Counter[str] = Counter()
    for owner, _ in Counter(post.sender.address for post in posts).most_common(OWNERS):
        mailbox = corpus.from_mail(
            ("Sent" if post.sender.address == owner else post.sender.list_id, post) for post in posts
        )
        totals.update({row: cells["messages"] for row, cells in tidy_experiment(mailbox, default_settings()).items()})
    for row, messages in totals.items():
        print(f"{row}: {messages} ({messages / totals['arrived']:.2%})")


if __name__ == "__main__":
    main()
