"""The decisions. A workflow reads a View and returns a Plan, or the cards that should exist; none can write."""

# Each names a module here that has a WORKFLOW. Their cards are written in this order, the most useful first.
LISTED = (
    "status",
    "guide",
    "results",
    "pause",
    "undo",
    "summary",
    "corrections",
    "other_programs",
    "older_mail",
    "new_mail",
    "archived",
    "file_sure",
    "sorting",
    "sorting.second_step",
    "settings.withdrawing",
    "settings.paces",
    "settings.switches",
    "filed",
    "inbox",
    "sent",
    "reports.check_folder",
    "reports.misfiles",
    "reports.drift",
    "rescue",
)
