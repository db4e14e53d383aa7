from typing import Any

from django.forms import BaseForm

from sadc_platform.engine.errors import BadFieldError


def valid(form: BaseForm) -> dict[str, Any]:
    """Return a form's values, or raise `BadInputError` naming the first field that is wrong."""
    if not form.is_valid():
        field = next(field for field in form if field.errors)
        raise BadFieldError(field.name, field.errors[0], field.label)
    return form.cleaned_data
