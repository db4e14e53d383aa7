from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from sadc_platform.engine.sizes import format_size
from sadc_platform.engine.timeline import format_time

register = template.Library()
register.filter("clock", format_time)
register.filter("size", format_size)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)
