from typing import Any

from django.forms import BaseForm

from sadc_platform.engine.errors import BadInputError


def valid(form: BaseForm) -> dict[str, Any]:
    """Return a form's values, or raise `BadInputError` naming the first field that is wrong."""
    if not form.is_valid():
        field = next(field for field in form if field.errors)
        raise BadInputError(f"{field.label}: {field.errors[0]}")
    return form.cleaned_data
