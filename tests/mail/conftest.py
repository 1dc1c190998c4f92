from mail.server import configure, serve  # noqa: F401
