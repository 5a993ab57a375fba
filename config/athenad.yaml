# The mailbox.
account:
  # The IMAP server. imaps://host:port works too.
  host: imap.example.org
  # The name to log in with.
  user: me@example.org
  # A file that holds the password. Set at most one of this and the next three keys. With none,
  # the systemd credential named password is read.
  #password_file: ~/.config/athenad/password
  # A command that prints the password.
  #password_command: pass show mail
  # A command that prints an XOAUTH2 access token. It runs at every login.
  #oauth2_command: oama access me@example.org
  # Your own application's id at Google or Microsoft, for `athenad login`. See
  # docs/guides/login.md.
  #oauth2_client_id: 00001111-aaaa-2222-bbbb-3333cccc4444
  # The secret that Google gives with that id. Microsoft needs none.
  #oauth2_client_secret: GOCSPX-example
  # google or microsoft, if host is not their usual one.
  #oauth2_provider: microsoft
  # Your Microsoft tenant's id if the application is for it alone, or consumers if for personal
  # accounts alone.
  #oauth2_tenant: common
  # Sign in here instead of at the provider, as for a test. http works only to this machine.
  #oauth2_server: https://login.example.org
  # By default 993 with tls, otherwise 143.
  #port: 993
  # tls, starttls, or none (only to this machine). Certificates are always verified.
  #security: tls
  # Trust this certificate or authority instead of the system's.
  #ca_file: /etc/athenad/ca.pem
  # How long to wait for the server's answer.
  #timeout: 60s

# tag only suggests. tidy keeps INBOX for what still needs you: offers and newsletters are filed
# on arrival, and the rest once you have read it. move files all that it is sure about on
# arrival. Leave it out to set it by a card in Athena/Settings.
#mode: tidy

# The certainty needed to tag or move, from 0 to 1.
#threshold: 0.95

# Time in INBOX before a move, so that phones notify.
#move_after: 0s

# In tidy mode, how long mail stays in INBOX once read. The daemon leaves it for at least ten
# minutes.
#file_read_after: 1d

# In tidy mode, how long a routine receipt, statement or the like stays in INBOX unread, or
# never to wait for you to read it.
#file_unread_after: 7d

# Whether mail that you archive from INBOX goes on to its folder, in any mode. Leave it out to
# set it by a card in Athena/Settings.
#file_archived: true

# The local time of a daily message in INBOX that lists the unread mail that was moved, or
# never. By default 08:00 in tidy mode or with folders.strangers, and otherwise never. Leave it
# out to set it by a card in Athena/Settings.
#summary_at: "08:00"

# compact shows only the cards that need an answer, in four folders. tree shows all, in a folder
# for each view and for each of your folders.
#layout: compact

# Where the store lives. By default $STATE_DIRECTORY, else $XDG_STATE_HOME/athenad.
#state_dir: ~/.local/state/athenad

# More unasked moves than this pause filing.
#max_moves_per_hour: 1000

# The most cards in each view under folders.root.
#cards_per_view: 200

# Which folders do what.
folders:
  # Folders whose new mail is sorted.
  #watch: [INBOX]
  # Folders that are never learned or proposed, with their subfolders. Write / between levels; *
  # matches anything.
  #exclude: [Private, Old/*]
  # Catch-all folders, beyond those named Archive: not learned, but topics can be found in them.
  #archives: [Misc, Saved]
  # Where the modes move and tidy put uncertain mail. INBOX leaves it where it arrived.
  #uncategorized: Uncategorized
  # Mail that you drag to Tomorrow, Weekend or Next week in this folder returns then. Or never.
  # Leave it out to set it by a card in Athena/Settings.
  #snooze: Later
  # Drag a message to this folder, and its sender's new mail goes there too. Or never. Leave it
  # out to set it by a card in Athena/Settings.
  #blocked: Blocked
  # A person's first mail waits in this folder, and leads the summary. Or never. Leave it out to
  # set it by a card in Athena/Settings.
  #strangers: Strangers
  # Your Trash, if `athenad check` does not know it by its name. Nothing is ever filed there.
  #trash: [Rubbish]
  # The same for Junk.
  #junk: [Unwanted]
  # The same for Sent.
  #sent: [Outgoing]
  # The same for Drafts.
  #drafts: [Unfinished]
  # Folders to learn although their name or their mail makes athenad take them for special.
  #learn: [Notes]
  # When a folder's mail leaves INBOX, if not as `athenad check` shows: at-once, after-reading
  # or never.
  #timing: {Newsletters: at-once, Bank: after-reading, Taxes: never}
  # The folder that athenad's own folders go under. Change it if you have one of this name.
  #root: Athena

# Mail that is never tagged or moved.
stay_in_inbox:
  # Addresses, or whole domains.
  #senders: [boss@example.org, example.net]
  # Mailing lists, by their List-Id.
  #lists: [alerts.example.org]

# Where the mail of an address, a domain or a List-Id goes, whatever the model thinks.
#rules: [{sender: shop.example, folder: Receipts}, {list: dev.lists.example.org, folder: Work/Dev}]
