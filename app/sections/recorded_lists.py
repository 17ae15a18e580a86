"""The list that is in force, whoever recorded it, and every earlier one: to read, download, rename or withdraw."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime

import streamlit as st

from app.display import download, refusals
from app.forms.draft import Form
from app.session import store
from app.tables import recorded_list
from app.tables.plans import stamps
from app.tables.recorded_list import Entry
from app.text import counted, moment, plain
from core.plans.amending import rename_list, restore_list, withdraw_list
from core.plans.lists import current_lists, list_to_act_on
from core.plans.reading_back import RecordedList, read_list
from core.plans.record import Line
from core.plans.store import PlanStore
from core.study.schema import Study
from core.tables.writing import to_csv, to_excel
from db.plans.names import Plan
from db.plans.store import open_plan

_ROWS_ON_SCREEN = 5_000


def show(form: Form, plan: Plan, show_gain: Callable[[], None], go_decide: Callable[[], None]) -> None:
    """Show one of a plan's recorded lists, by default the one in force, with a menu of the others.

    `show_gain` draws the plan's gain beside it, and `go_decide` opens the tab in which the next list is made.
    """
    opened = open_plan(store(), plan.name)
    versions, study = opened.versions(), opened.stored.study
    left, right = st.columns([3, 2], gap="large")
    with right.container(border=True, key="gain"):
        show_gain()
    top = left.container()
    with right:
        lines = _choose(form, versions) if versions else None
    if not lines:
        with top:
            st.header("No list is in force", anchor=False)
            st.markdown("Make one here, with the command or through the API, and this page opens on it.")
            st.button("Make a list", type="primary", icon=":material/arrow_forward:", on_click=go_decide)
        return
    listed = read_list(opened, lines)
    with top:
        _list(listed, study, go_decide)
    with right:
        _facts(listed)
        if not lines[-1].superseded or lines[-1].version == _latest(versions, lines[-1].key):
            _offer_amending(form, opened, lines)


def _latest(versions: Sequence[Line], key: str) -> int:
    return max(line.version for line in versions if line.key == key)


def _choose(form: Form, versions: Sequence[Line]) -> list[Line] | None:
    """Ask which recorded list to open, and return the summaries of its versions to show, or None if none is chosen.

    Whenever another list is recorded, the choice goes back to the one in force.
    """
    entries, lists = recorded_list.entries(versions), current_lists(versions)
    start: Entry | None = (list_to_act_on(lists, date.today()).key, None) if lists else None
    count, held = st.session_state.get(form.key("opened"), (0, None))
    titles = {entry: title for entry, (title, _) in entries.items()}
    start = held if count == len(versions) and held in entries else start
    chosen = st.selectbox(
        "Open a list",
        list(titles),
        list(titles).index(start) if start else None,
        titles.__getitem__,
        key=form.key(f"list {hash(stamps(versions))}"),
    )
    st.session_state[form.key("opened")] = len(versions), chosen
    return entries[chosen][1] if chosen else None


def _list(listed: RecordedList, study: Study, go_decide: Callable[[], None]) -> None:
    line, table = listed.lines[-1], listed.table
    is_due, age = not recorded_list.is_over(listed.lines), recorded_list.days_ago(line, date.today())
    st.header(plain(recorded_list.headline(listed, study, is_due=is_due)), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_due and age:
            st.badge(f"Dated {counted(age, 'day')} ago", color="orange", icon=":material/history:")
        elif is_due:
            st.badge("In force", color="green", icon=":material/check:")
        else:
            st.badge(
                recorded_list.standing_of(line).capitalize() if line.superseded else "Done", color="gray"
            )
        totals = (f"{plain(title)}: **{plain(value)}**" for title, value in listed.kind.totals(table).items())
        st.markdown(" · ".join(totals), width="content")
        if (age or not is_due) and not line.superseded:
            st.button(
                "Make the next list", type="tertiary", icon=":material/arrow_forward:", on_click=go_decide
            )
    held_out = recorded_list.rows_held_out(listed, study) if "holdout" in table else None
    if is_due and held_out is not None:
        st.markdown(f"**Do not contact the {len(held_out):,} held out**, but note their outcomes too.")
    rows = recorded_list.rows_to_act_on(listed, study)
    name = line.instance + (f" {recorded_list.standing_of(line)}" if line.superseded else "")
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Excel", f"list {name}.xlsx", lambda: to_excel(rows))
        download("CSV", f"list {name}.csv", lambda: to_csv(rows))
        if held_out is not None:
            download("Those held out", f"held out {name}.xlsx", lambda: to_excel(held_out))
        download("All rows", f"record {name}.csv", lambda: to_csv(table), quiet=True)
    st.dataframe(recorded_list.with_clock_times(rows.head(_ROWS_ON_SCREEN)), hide_index=True, placeholder="")
    if len(rows) > _ROWS_ON_SCREEN:
        st.caption(f"The first {_ROWS_ON_SCREEN:,} of {len(rows):,} rows. The downloads have them all.")
    if listed.kind.yes_or_no:
        st.caption(
            "A plan stores no names or phone numbers. For a list with them, upload the same file under "
            "“Decide”, with the same choices."
        )


def _facts(listed: RecordedList) -> None:
    line, offset = listed.lines[-1], st.context.timezone_offset
    known, rows = (sum(getattr(one, count) for one in listed.lines) for count in ("known", "rows"))

    def on_own_clock(time: str) -> str:
        return moment(datetime.fromisoformat(time).astimezone(UTC), offset)

    facts = [f"Recorded {on_own_clock(line.decided)}, with run {line.run}", *recorded_list.choices(listed)]
    facts.append(f"Outcomes known: {known:,} of {rows:,}")
    if line.former_names:
        facts.append(f"Formerly: {', '.join(line.former_names)}")
    if line.superseded:
        facts.append(f"{recorded_list.standing_of(line).capitalize()} {on_own_clock(line.superseded)}")
    st.container(key="choices").markdown("\n".join(f"- {plain(fact)}" for fact in facts))


def _offer_amending(form: Form, plan: PlanStore, lines: Sequence[Line]) -> None:
    """Show the buttons that rename a list, withdraw it or put it back in force, and carry out a click.

    `lines` summarise the versions on show. A click is ignored if somebody has changed those meanwhile.
    """
    name, form = lines[-1].instance, form.within(hash(stamps(lines)))
    buttons = st.container(horizontal=True)
    with refusals():
        if not plan.stored.study.data.instance:
            popover = buttons.popover("Rename", icon=":material/edit:", key=form.key("renaming"))
            with popover.form(form.key("rename"), border=False):
                new_name = st.text_input("New name", name, max_chars=100)
                is_renamed = st.form_submit_button("Save the name", type="primary")
            if is_renamed:
                rename_list(plan, name, new_name)
                st.rerun()
        if lines[-1].withdrawn:
            if buttons.button("Put it back in force", key=form.key("restore"), icon=":material/undo:"):
                restore_list(plan, name)
                st.rerun()
            return
        with buttons.popover("Withdraw the list", icon=":material/block:", key=form.key("withdrawing")):
            st.markdown(f"Withdraw “{plain(name)}”? Do so only if it was not carried out.")
            st.caption("It will not count in the track record. You can still open it, and put it back.")
            is_withdrawn = st.button("Withdraw this list", key=form.key("withdraw"), type="primary")
        if is_withdrawn:
            withdraw_list(plan, name)
            st.rerun()
