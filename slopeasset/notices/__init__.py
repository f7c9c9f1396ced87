"""News that people must hear: stored first, then sent by email, chat, SMS and webhook."""
