from django.core.exceptions import ValidationError


def require_xgboost() -> None:
    """Its wheel leaves the OpenMP runtime to the system, and a Mac comes with none."""
    try:
        import xgboost  # noqa: F401
    except ValueError as error:  # its own error's class cannot be imported either
        raise ValidationError(
            "XGBoost cannot load, most likely for lack of OpenMP. "
            "On a Mac run `brew install libomp`, and on Debian `apt install libgomp1`."
        ) from error
