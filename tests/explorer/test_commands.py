from collections import Counter

from PySide6.QtWidgets import QApplication

from partlens_explorer.panels.commands import ShortcutSheet
from support.window import dialog_of, parts_by_segment, press, texts, type_text


def test_every_action_has_a_key_a_tip_and_a_menu_and_no_key_is_ambiguous(window):
    in_menus = {action for menu in window.menus.values() for action in menu.actions()}
    for record in window.commands:
        assert record.tip and all(keys.toString() for keys in record.sequences), record.id
        assert window.commands[record.id] in in_menus, record.id
    for number in "12345":
        press(f"Ctrl+{number}")
        enabled = [action for action in window.actions() if action.isEnabled()]
        keys = Counter(keys.toString() for action in enabled for keys in action.shortcuts())
        assert [key for key, uses in keys.items() if uses > 1] == []


def test_the_palette_labels_by_name_and_runs_commands(window, seats):
    press("N", "Ctrl+K")
    type_text("as base")
    press("Return")
    assert parts_by_segment(seats, "train-red-chair")[0] == "chair/base"
    press("Ctrl+K")
    type_text("colour by")
    press("Down", "Up", "Return")
    assert window.colouring.mode.value == "Segment"
    assert QApplication.activePopupWidget() is None


def test_the_quit_key_closes_the_window_without_an_error(window):
    press("Ctrl+Q")
    assert not window.isVisible()


def test_the_sheet_lists_the_keys(qtbot, window):
    press("F1")
    shown = texts(dialog_of(qtbot, window, ShortcutSheet))
    assert shown[shown.index("Undo") + 1] == "Ctrl+Z"
    assert {record.title for record in window.commands if not record.id.startswith("part-")} <= set(shown)


def test_the_theme_reaches_the_3d_view_and_is_remembered(open_window, window, seats):
    was_dark = window.theme.dark
    press("Ctrl+Shift+T")
    assert (window.view.canvas.background.lightness() < 128) != was_dark
    window.close()
    assert open_window(seats.root).theme.dark != was_dark
