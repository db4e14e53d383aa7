"""What must hold on every page."""

from axe_playwright_python.base import AXE_SCRIPT

# It ends an attribute, a script or a title, and then makes an element.
HOSTILE = "\"'></script></title><x-made>"

_RULES_OF_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "link-name", "button-name"]
_AXE_FINDINGS = """async (options) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, ...options });
  const grave = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return grave.map(({ id, nodes }) => `${id}: ${nodes.length} such as ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""


def faults_of(page):
    """Look at the page wide and light, then as a dark phone shows it."""
    faults, size = [], page.viewport_size
    page.evaluate(AXE_SCRIPT)
    for width, scheme, rules in ((size["width"], "light", {}), (360, "dark", {"runOnly": _RULES_OF_LOOKS})):
        page.set_viewport_size(size | {"width": width})
        page.emulate_media(color_scheme=scheme)
        faults += page.evaluate(_AXE_FINDINGS, rules)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append(f"wider than {width}")
    page.set_viewport_size(size)
    page.emulate_media(color_scheme="light")
    if page.locator("x-made").count():
        faults.append("text became an element")
    return [f"{page.url} {fault}" for fault in faults]
