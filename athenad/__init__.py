"""athenad keeps a mailbox organised over IMAP.

The public interface is the command line, the configuration and the cards. The only public Python
name is `__version__`.
"""

__version__ = "0.2.0"
__all__ = ["__version__"]
