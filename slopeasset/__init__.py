def __getattr__(name: str) -> object:
    """`celery -A slopeasset` looks here for `app`. It is loaded only then, because it needs the settings."""
    if name != "app":
        raise AttributeError(name)
    from slopeasset.project.celery import app

    return app
