"""Files in and out of the page, hostile text, and small screens."""

from playwright.sync_api import expect

from tests.doubles.gemini import call
from tests.page.acting import run_to_end

HOSTILE = "<img src=x onerror=\"document.title='owned'\">"

DRAW = """\
import matplotlib.image
matplotlib.image.imsave("chart.png", [[0, 1, 2], [2, 1, 0]])
"""

DROP = """async name => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["a,b"], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_html_stays_text_in_a_goal_a_thought_a_file_and_an_answer(page, url, gemini, folder):
    name = f"{HOSTILE}.txt"
    answer = (
        f"{HOSTILE} <script>document.title='owned'</script> [click](javascript:alert()) "
        f"![pixel]({url}/leak.png)"
    )
    thought = {"text": HOSTILE, "thought": True}
    gemini.script([thought, call("write_file", file_path=name, content=HOSTILE)], answer)
    run_to_end(page, f"Save {HOSTILE}")
    page.locator(".call summary").click()

    for part in (".goal", ".thought", ".call-body", ".prose", ".path", ".diff", "#files", "#runs"):
        expect(page.locator(part)).to_contain_text(HOSTILE)
    assert page.locator("main img, #rail img, body script, [href^=javascript]").count() == 0
    assert page.title() != "owned"
    with page.expect_download() as saved:
        page.locator("#files button").click()
    assert saved.value.path().read_text() == HOSTILE == (folder / name).read_text()


def test_an_image_that_a_script_made_is_shown(page, gemini, folder):
    (folder / "draw.py").write_text(DRAW)
    gemini.script(call("run_python_file", file_path="draw.py"), "Drawn.")
    run_to_end(page, "Draw it")
    expect(page.get_by_alt_text("chart.png")).to_have_js_property("naturalWidth", 3)


def test_a_dropped_file_is_uploaded_and_replaces_another_only_when_confirmed(page, folder):
    page.evaluate(DROP, "Q1 #2 é?.csv")
    expect(page.locator("#files")).to_contain_text("Q1 #2 é?.csv")
    assert (folder / "Q1 #2 é?.csv").read_text() == "a,b"

    (folder / "mine.csv").write_text("mine")
    page.once("dialog", lambda question: question.dismiss())
    files = [{"name": name, "mimeType": "text/csv", "buffer": b"c"} for name in ("mine.csv", "new")]
    page.locator("#picker").set_input_files(files)
    expect(page.locator("#toasts")).to_contain_text("Added new.")
    assert (folder / "mine.csv").read_text() == "mine"


def test_at_phone_width_nothing_runs_off_the_screen(page, gemini):
    page.set_viewport_size({"width": 360, "height": 740})
    wide = "w" * 200
    table = "|" + "heading|" * 12 + "\n|" + "-|" * 12
    gemini.script(call("write_file", file_path=wide, content=wide), f"{wide}\n\n{table}")
    run_to_end(page, wide)
    expect(page.locator(".diff")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.locator("#theme").press("Enter")
    page.reload()
    assert background() == light
