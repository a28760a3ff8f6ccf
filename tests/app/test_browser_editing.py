"""Answering, correcting and typing in Chromium, with bad input, a restart and a second tab."""

import tomllib

import mcreport
from tests.app.browsing import BOTH, CURRENT, Tab, needs_chromium
from tests.ingest.glucose import xlsx
from tests.ingest.simulated import HIGH, IDS, NEW, NEW_2, OLD, OLD_2, plain, table
from tests.studies import EXAMPLES

pytestmark = needs_chromium
MARKUP = "<img src=x onerror=alert(1)>"
JUDGED = '[analytes.Glucose]\nunit = "mg/dL"\nlimits = [100]\nallowable = "10%"'
PANEL = table(
    "Sample|Test|Old|New|Unit", IDS * 2, ["Glucose"] * 24 + ["Marker"] * 24, OLD + OLD_2, NEW + NEW_2, "mg/dL"
)


def correct(tab, roles, refused=None):
    for heading, role in roles.items():
        tab.field(f"Role of {heading}").select_option(label=role)
    tab.press("Apply corrections", refused)


def found(tab):
    """Each analyte's number of pairs."""
    return dict(zip(tab.texts("#codes tbody th"), map(int, tab.texts("#codes td.number")), strict=True))


def first_pairs(tab):
    """As the command line reads the study."""
    read = {each.name: each.samples.data for each in mcreport.analyse(tab.folder).analytes if each.n}
    return {name: (each.x.value[0], each.y.value[0]) for name, each in read.items()}


def saved(tab, name):
    return tomllib.loads(tab.saved)["analytes"][name]


def test_questions_are_marked_at_their_cells_and_settled_by_a_click(tab):
    rows = table("Sample|Old|New|Flag", IDS, OLD, [*NEW[:3], "Over", *NEW[4:]], ["", "Zq", *[""] * 22])
    tab.open_with([*rows, [IDS[5], 200, 205, ""]])
    tab.audit()
    asked = set()
    while tab.page.locator(".question").count():
        asked |= {each.split()[0] for each in tab.texts("tbody .asked:has(.badge)")}
        answer = "button:text-matches('^(No result|Reruns: the last)|aside')"
        tab.page.locator(".question").locator(answer).first.click()
        tab.settle()
    assert [
        each for each in ("Over", "Zq", "7", "26") if not any(cell.startswith(each) for cell in asked)
    ] == []
    assert list(found(tab).values()) == [22]


def test_an_answer_is_kept_though_it_uncovers_another_problem(tab):
    tab.open_with([*table("Sample|Old|New", IDS, OLD, ["broken", *NEW[1:]]), [IDS[5], 200, 205]])
    tab.press("Reruns: the last")
    assert "row 2" in tab.text("#problem")
    tab.field("Use row 2").uncheck()
    tab.press("Apply corrections")
    assert list(found(tab).values()) == [23]


def test_bad_files_are_refused_and_pasted_cells_are_read(tab):
    tab.start()
    before = tab.saved
    tab.drop(BOTH, "empty.csv", "", refused="nothing in that")
    tab.drop(CURRENT, "cut.xlsx", xlsx(Data=plain())[:300], refused="cut.xlsx")
    assert tab.saved == before
    tab.drop(BOTH, "letter.txt", "Dear colleague\nThe results follow.\n")
    assert "cannot be used yet" in tab.text("#problem")
    tab.follow("Review")
    assert tab.text("h1") == "The data come first"
    tab.audit()
    tab.follow("Go to the data")
    tab.field(f"Paste cells: {BOTH}").click()
    tab.page.locator("textarea:focus").wait_for()
    tab.paste(plain())
    assert list(first_pairs(tab).values()) == [(62, 64)]


def test_the_methods_are_swapped_and_rows_set_aside_and_brought_back(tab):
    tab.open_with([*plain(), ["QC1", 100, 101], ["Mean", 163, 166]], settings=JUDGED)
    assert found(tab) == {"Glucose": 24}
    correct(tab, {"Old": "New method", "New": "Current method"})
    assert first_pairs(tab) == {"Glucose": (64, 62)}
    tab.field("Use row 3").uncheck()
    tab.press("Apply corrections")
    assert found(tab) == {"Glucose": 23}
    for row, pairs in ((26, 24), (27, 25), (3, 26)):
        tab.field(f"Use row {row}").check()
        tab.press("Apply corrections")
        assert found(tab) == {"Glucose": pairs}
    tab.press("Forget my answers")
    assert (found(tab), first_pairs(tab)) == ({"Glucose": 24}, {"Glucose": (62, 64)})


def test_roles_in_a_wide_table(tab):
    tab.open_with(table("Sample|Glucose old|Glucose new|Urea old|Urea new", IDS, OLD, NEW, OLD_2, NEW_2))
    correct(tab, {"Urea old": "New method", "Urea new": "Current method"})
    assert first_pairs(tab) == {"Glucose": (62, 64), "Urea": (4.2, 4.1)}


def test_roles_and_codes_in_two_exports(tab):
    old = table("Sample|Glucose|Urea|Lactate", IDS, OLD, OLD_2, OLD_2[::-1])
    tab.open_with(old, table("Sample|Glucose|Q7|Lactate", IDS, NEW, NEW_2, NEW_2[::-1]))
    tab.field("Urea on the new method").select_option("Q7")
    tab.settle()
    assert first_pairs(tab)["Urea"] == (4.1, 4.2)
    correct(tab, {"Lactate": "Not used"})
    tab.follow("b.csv")
    correct(tab, {"Lactate": "Not used"})
    assert first_pairs(tab) == {"Glucose": (62, 64), "Urea": (4.1, 4.2)}
    tab.field("Urea on the new method").select_option(label="None")
    tab.settle()
    assert tab.texts("#codes tr:has-text('Urea') .number") == ["–"]


def test_the_sheet_and_the_row_of_the_headings(tab):
    later = table("Sample|Old|New", ["T1", "T2", "T3"], [50, 90, 200], [51, 92, 204])
    later += table("Sample|Old|New", IDS, OLD, HIGH)
    tab.open_with(xlsx(Glucose=plain(), Urea=later))
    tab.unfold("How it is read")
    tab.page.locator("select[name=sheet]").select_option("Urea")
    tab.press("Apply corrections")
    assert list(found(tab).values()) == [27]
    tab.unfold("How it is read")
    tab.fill("Row of the headings", "two")
    tab.press("Apply corrections", refused="whole number")
    tab.unfold("How it is read")
    tab.fill("Row of the headings", "5")
    tab.press("Apply corrections")
    assert tab.texts("#cells thead th > span") == ["Sample", "Old", "New"]
    assert list(first_pairs(tab).values()) == [(62, 70)]


def test_the_grid_by_keyboard_alone(tab):
    tab.open_with(PANEL, step="criteria")
    keyboard = tab.page.keyboard
    tab.press("Confirm and see", refused="No analyte has its criteria")
    tab.page.locator("#grid-frame").focus()
    for keys in ("Tab", "ArrowRight", "ArrowRight", "=70; 126", "Tab", "=lots", "Enter"):
        keyboard.type(keys[1:]) if keys[0] == "=" else keyboard.press(keys)
    tab.settle()
    assert "'lots'" in tab.text("td:has([aria-invalid][aria-label='Glucose: Allowable bias']) [role=alert]")
    assert saved(tab, "Glucose") == {"limits": [70, 126]}
    tab.audit()
    tab.press("Confirm and see", refused="Correct the cells")
    for keys in (
        "Control+a",
        "=5%",
        "ArrowDown",
        "Control+d",
        "ArrowUp",
        "=9",
        "Escape",
        "ArrowDown",
        "Shift+Tab",
        "=10",
        "Shift+Tab",
        "Shift+Tab",
        "=Lactate",
        "Enter",
    ):
        keyboard.type(keys[1:]) if keys[0] == "=" else keyboard.press(keys)
    tab.settle()
    assert saved(tab, "Glucose") == {"limits": [70, 126], "allowable": "5%"}
    assert [saved(tab, "Lactate")[key] for key in ("limits", "allowable")] == [[10], "5%"]
    assert first_pairs(tab) == {"Glucose": (62, 64), "Lactate": (4.1, 4.2)}
    keyboard.type("glucose")
    keyboard.press("Enter")
    tab.settle()
    assert tab.texts("#grid [role=alert]") == ["Another analyte has this name."]


def test_a_pasted_block_clia_limits_and_the_spreadsheet(tab):
    tab.open_with(PANEL, step="criteria")
    tab.field("Glucose: Decision limits").focus()
    tab.paste([[1], [2], [3]], refused="Nothing was pasted")
    tab.paste([["70; 126", "", 2], [10, "", 3]])
    tab.fill("Fill empty allowances", "half")
    tab.press("Fill", refused="whole number")
    tab.fill("Fill empty allowances", "50")
    tab.press("Fill")
    assert "Marker" in tab.text("#notice") and tab.field("Marker: Allowable bias").input_value() == ""
    # CLIA allows 8% or 6 mg/dL.
    note = tab.text("[aria-label='Glucose: Allowable bias'] + small")
    assert "4%" in note and "3 mg/dL" in note

    def cells():
        return tab.page.locator("#grid input").evaluate_all("all => all.map((each) => each.value)")

    typed, book = cells(), tab.download("Export")
    tab.type_in("Glucose: Allowable bias", "20%")
    tab.type_in("Marker: Decision limits", "5")
    for content, refused in ((xlsx(Data=plain()), "criteria.xlsx"), (book, None)):
        file = {"name": "criteria.xlsx", "mimeType": "application/octet-stream", "buffer": content}
        tab.page.get_by_label("Import a spreadsheet").set_input_files(file)
        tab.settle(refused)
    assert cells() == typed


def test_a_restart_loses_nothing_and_a_copy_keeps_only_the_criteria(tab):
    tab.open_with((EXAMPLES / "clean/results.csv").read_text("utf-8"), settings=JUDGED, step="review")
    assert tab.text("h1") == "Criteria come before results"
    tab.follow("Go to the criteria")
    tab.type_in("Glucose: Allowable bias", "12%")
    tab.server.restart()
    tab.press("Confirm and see", refused="If mcreport was restarted")
    assert "403" in tab.faults.pop()
    tab.go()
    tab.audit()
    tab.follow("Trial")
    assert tab.field("Glucose: Allowable bias").input_value() == "12%"
    tab.press("Confirm and see")
    assert tab.text("main .box strong").endswith("Accepted")
    tab.field("Approved").check()
    tab.press("Record the decision")
    assert saved(tab, "Glucose")["decision"]["outcome"] == "approved"
    tab.go()
    tab.press("Copy for new data")
    tab.drop(
        BOTH,
        "later.csv",
        table("sample|comparative|candidate", IDS, OLD, [round(1.3 * each) for each in NEW]),
    )
    tab.follow("Next: criteria")
    assert tab.field("Glucose: Allowable bias").input_value() == "12%"
    tab.press("Confirm and see")
    assert tab.text("main .box strong").endswith("Not accepted")
    assert not tab.field("Approved").is_checked()


def test_a_study_spoilt_by_hand_is_explained(tab):
    gone = 'exclusions = [{ sample = "B1", reason = "Clot" }]'
    tab.open_with(plain(), settings=f"criteria_confirmed = true\n{JUDGED}\n{gone}", step="review")
    assert tab.text("h1") == "The study cannot be analysed yet"
    tab.audit()
    tab.press("Bring back")
    assert tab.text("h1").startswith("Glucose")
    (tab.folder / "study.toml").unlink()
    tab.follow("Criteria")
    assert "There is no study called Trial" in tab.text()
    tab.audit()


def test_two_tabs_do_not_overwrite_each_other(tab, window):
    tab.open_with(plain(), settings=JUDGED, step="criteria")
    other = Tab(window, tab.server)
    other.go("study/Trial/criteria")
    other.type_in("Glucose: Allowable bias", "4%")
    tab.page.bring_to_front()
    tab.press("Confirm and see", refused="Reload")
    with tab.page.expect_navigation():
        tab.page.get_by_role("button", name="Reload").click()
    assert tab.field("Glucose: Allowable bias").input_value() == "4%"
    assert "criteria_confirmed" not in tab.saved and other.faults == []


def test_markup_stays_text_and_bad_details_are_refused(tab):
    settings = f'title = "{MARKUP}"\n' + JUDGED.replace("Glucose", f'"{MARKUP}"')
    tab.open_with(table(f"Sample|Old|New|{MARKUP}", IDS, OLD, NEW, "none"), settings=settings)

    def assert_text():
        assert MARKUP in tab.text("body") and not tab.page.locator("img[src=x]").count()

    assert_text()
    tab.follow("Next: criteria")
    tab.press("Confirm and see")
    tab.follow(MARKUP)
    tab.press("Record the decision", refused="Choose approved")
    tab.fill("Sample ID", MARKUP)
    tab.fill("Reason to exclude", MARKUP)
    tab.press("Exclude", refused=MARKUP)
    tab.fill("Sample ID", IDS[0])
    tab.press("Exclude")
    assert f"{IDS[0]}: {MARKUP}" in tab.text()
    assert_text()
    tab.audit()
    tab.press("Bring back")
    assert "exclusions" not in saved(tab, MARKUP)
    tab.follow("Next: report")
    tab.field("First day of testing").fill("2026-12-07")
    tab.field("Last day of testing").fill("2026-12-01")
    tab.field("Laboratory").focus()
    tab.settle(refused="before the first")
    assert tab.field("Last day of testing").get_attribute("aria-invalid") == "true"
    assert_text()
