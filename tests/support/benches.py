"""What the tests of the workbench do in its pages."""

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def search(page, text):
    # As if pasted: in Firefox, `fill` would press Enter at the end of each line.
    field = page.get_by_label("Search", exact=True)
    field.focus()
    field.evaluate("(field, text) => (field.value = text)", text)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("#waiting")).to_have_count(0)


def opened(page, name):
    search(page, name)
    expect(page.locator("#progress")).to_contain_text("decided")


def go(page, address):
    page.goto("/".join(page.url.split("/")[:3]) + address)
    expect(page.locator("#waiting")).to_have_count(0)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def drop(page, *paths):
    """Drops files, and gives the dialog that says what they would change."""
    page.set_input_files("#chooser", paths)
    expect(page.locator("#preview dl")).to_be_visible()
    return page.get_by_role("dialog")


def add(page, *paths):
    drop(page, *paths).locator("[value=add]").click()


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def freeze(page):
    """The page no longer learns of changes, as in the moment before it next asks."""
    page.evaluate("following.paused++")


def thaw(page):
    page.evaluate("following.paused--")


def cut_off(page, is_cut=True):
    """The page's requests fail, as when the server is down."""
    page.evaluate("void (window.realFetch ??= fetch)")
    page.evaluate("cut => void (window.fetch = cut ? () => Promise.reject(Error()) : realFetch)", is_cut)


def as_on_paper(page):
    """Applies the styles for print, which Firefox cannot be told to emulate."""
    page.evaluate(
        """[...document.styleSheets].flatMap(sheet => [...sheet.cssRules])
        .map(rule => rule.media).filter(Boolean)
        .forEach(one => (one.mediaText = one.mediaText.replace("print", "all").replace("screen", "tv")))"""
    )


def recorded(ws, page):
    expect(page.locator("body")).to_have_attribute("data-saving", "0")
    return {(one.fragment, one.decision, one.note, one.reviewer) for one in ws.finds(everything=True)}
