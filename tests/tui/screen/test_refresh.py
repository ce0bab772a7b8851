"""The notice of what is out of date, and refreshing from the screen."""

from tests.support.refreshing import change, reviser, shops, write_memo

DOWN = "\x1b[B"


def test_the_screen_says_what_is_out_of_date_and_one_pick_refreshes_it(rig, screen, tmp_path):
    write_memo(rig, folder := shops(tmp_path))
    change(folder / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(
        ("Acme sold", "instead", "Acme sold 120 crates [{120}]."), ("| Acme", "instead", "| Acme | 120 [{120}] |")
    )
    with screen() as terminal:
        terminal.wait_for("Out of date: memo.md. Changed: acme.md.", "Bring it up to date (/refresh)")
        terminal.type("/status\r")
        terminal.wait_for("“Acme sold 100 crates.” rests on acme.md")
        terminal.type("\x1b")
        terminal.wait_for("Bring it up to date", without=["rests on acme.md"])
        terminal.type(f"{DOWN}\r")
        terminal.wait_for("─ memo.md ─", "To review: 2 changes")
        terminal.type("/refresh\r")
        terminal.wait_for("Everything is up to date.")


def test_a_run_that_is_attached_to_is_given_the_notice_too(rig, screen, tmp_path):
    write_memo(rig, folder := shops(tmp_path))
    (folder / "cork.md").write_text("Cork sold 7 crates.")
    with screen("attach") as terminal:
        terminal.wait_for("Out of date: memo.md. New: cork.md.")
