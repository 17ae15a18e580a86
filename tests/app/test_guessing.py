import numpy as np
import pandas as pd
import pytest

from app.forms.guessing import guess, suggest_template
from app.forms.guessing.upload import Upload
from core.data.roles import target_columns
from core.examples import outreach
from core.examples.registry import EXAMPLES
from core.problems.registry import TEMPLATES
from core.runs.prepare import prepare
from core.study.file import parse_study, read_study
from core.tables import Dialect, Files
from tests.core.studies import LONG, as_bytes, long_table, sales


def uploaded(features, targets=None):
    files = Files(contents={"f.csv": as_bytes(features), "t.csv": as_bytes(targets)})
    return Upload(files, {"features": "f.csv"} | ({} if targets is None else {"targets": "t.csv"}), Dialect())


def guessed(features, targets=None, template=None):
    upload = uploaded(features, targets)
    found = guess(upload, TEMPLATES[template or suggest_template(upload)])
    return found["data"] | found["split"] | found["problem"]


@pytest.mark.parametrize("name", ["knapsack", "pyepo-knapsack", "cubic", "advertising", "portfolio"])
def test_an_examples_files_alone_give_its_keys_and_targets(name):
    contents = EXAMPLES[name].files()
    files, study = Files(contents=contents), read_study(contents["study.toml"])
    data = study.data
    upload = Upload(
        files, data.model_dump(include={"features", "targets", "items"}, exclude_none=True), Dialect()
    )
    assert suggest_template(upload) == study.problem.name
    found = guess(upload, type(study.problem))
    ours, theirs = prepare(parse_study(found | {"methods": ["pfl"]}), files), prepare(study, files)
    assert (ours.study.data.instance, ours.study.data.item) == (data.instance, data.item)
    assert (ours.study.problem.predict, target_columns(ours.study.problem)) == (
        study.problem.predict,
        target_columns(theirs.study.problem),
    )


def test_two_files_share_their_keys():
    table = long_table()
    found = guessed(table.drop(columns="value"), table[["day", "item", "value"]])
    assert found.items() >= {"template": "knapsack", "values": "value", "weights": "weight"}.items()
    assert (found["instance"], found["item"], found["kind"]) == (["day"], ["item"], "folds")


@pytest.mark.parametrize(
    ("table", "item"),
    [
        (sales(), ["product"]),
        (pd.concat([sales().assign(store="north"), sales().assign(store="south")]), ["product", "store"]),
        (
            pd.concat([sales(), sales()], ignore_index=True).rename_axis("receipt id").reset_index(),
            ["product"],
        ),
        (sales(items=["bread"]).drop(columns="product"), None),
    ],
)
def test_a_history_is_noticed(table, item):
    found = guessed(table)
    assert (found["template"], found["demands"], found["history"]) == ("newsvendor", "sold", {})
    assert (found["instance"], found.get("item")) == (["date"], item)


def test_a_list_of_people_keeps_each_person_together_and_the_future_out():
    found = guessed(EXAMPLES["call-list"].files()["people.csv"])
    assert (found["benefits"], found["cohort_size"], found["group"]) == ("next_doctor_visits", 100, "person")
    assert found["exclude"] == ["next_medical_cost", "next_admissions"]


def test_a_trial_is_noticed():
    found = guessed(outreach.trial(1_000), template="outreach")
    assert (found["benefits"], found["item"]) == ({"treatment": "called", "outcome": "stayed"}, ["mother"])


def patients(count=1_200):
    """Simulated."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Patient ID": [f"{number:05}" for number in range(count)],
            "Region": rng.choice(["north", "south", "rural"], count),
            "Cost per call": rng.choice([1, 2.5], count),
            "Called": rng.choice(["Yes", "No"], count),
            "Came": rng.integers(0, 2, count),
            "Age": rng.integers(18, 45, count),
        }
    )


def test_a_trial_is_an_outreach_whose_lists_can_meet_a_quota():
    upload = uploaded(patients())
    assert suggest_template(upload) == "outreach"
    found = guess(upload, TEMPLATES["outreach"])
    assert found["problem"]["benefits"] == {"treatment": "Called", "outcome": "Came"}
    assert found["problem"]["costs"] == "Cost per call"
    found["problem"]["quotas"] = {"rural": 0.4}
    assert prepare(parse_study(found | {"methods": ["pfl"]}), upload.files).summary.instances.test >= 20


def test_a_mailing_is_a_trial():
    assert guessed(patients().rename(columns={"Called": "Mailed"}))["benefits"]["treatment"] == "Mailed"


@pytest.mark.parametrize(
    ("item", "marked", "template"),
    [
        ("mother", "called", "outreach"),
        ("product", "treated", "newsvendor"),
        ("customer", "sale", "newsvendor"),
    ],
)
def test_a_dated_log_is_a_trial_only_if_people_were_treated(item, marked, template):
    log = sales(60).rename(columns={"product": item})
    log[marked] = np.random.default_rng(0).choice(["yes", "no"], len(log))
    assert suggest_template(uploaded(log)) == template


def test_fewer_dropouts_are_better():
    assert guessed(patients().rename(columns={"Came": "Dropped out"}))["benefits"]["better"] == "lower"


def test_a_date_of_enrolment_does_not_make_a_list_of_people_a_history():
    found = guessed(patients().assign(Enrolled=pd.date_range("2024-01-01", periods=300).repeat(4)))
    assert (found["template"], found["item"], "history" in found) == ("outreach", ["Patient ID"], False)


@pytest.mark.parametrize(
    ("quantity", "takings"), [("Qty", "Total"), ("Units sold", "Sales"), ("sold", "revenue")]
)
def test_a_days_takings_are_neither_its_demand_nor_an_input(quantity, takings):
    table = sales().rename(columns={"sold": quantity}).assign(**{takings: 2.5 * sales()["sold"]})
    found = guessed(table)
    assert (found["demands"], found["exclude"]) == (quantity, [takings])


def test_a_total_is_not_one_more_product():
    wide = sales().pivot(index="date", columns="product", values="sold")
    found = guessed(wide.assign(Total=wide.sum(axis=1)).reset_index())
    assert (found["demands"], found["exclude"]) == (["bread", "cake", "pie"], ["Total"])


def test_only_what_is_sold_whole_is_ordered_whole():
    assert guessed(sales().assign(sold=sales()["sold"].round()))["step"] == 1
    assert "step" not in guessed(sales().assign(sold=sales()["sold"].round() + 0.5))


def test_numbered_columns_go_together_and_the_capacity_holds_a_quarter_of_their_weight():
    days = pd.DataFrame({"day": range(40), "rain": np.linspace(0, 1, 40)})
    weights = pd.DataFrame({"day": range(40), "weight_1": 10, "weight_2": 30, "weight_10": 40})
    assert guessed(days.merge(weights), template="top_k")["benefits"] == ["weight_1", "weight_2", "weight_10"]
    assert guessed(days, weights, "knapsack")["capacity"] == 20


def test_a_column_with_a_control_group_is_the_treatment_and_no_group_to_serve():
    table = patients().replace({"Called": {"Yes": "Intervention", "No": "Control"}})
    found = guessed(table.rename(columns={"Called": "Group"}))
    assert (found["benefits"], found["groups"]) == ({"treatment": "Group", "outcome": "Came"}, "Region")


@pytest.mark.parametrize(
    "table",
    [
        long_table(),
        patients(),
        patients().assign(Enrolled=pd.date_range("2024-01-01", periods=300).repeat(4)),
        sales().pivot(index="date", columns="product", values="sold").reset_index().assign(sky="grey"),
    ],
)
def test_a_repeated_row_changes_no_key(table):
    clean, faulty = guessed(table), guessed(pd.concat([table, table.iloc[[5]]]))
    assert clean.get("instance") or clean.get("item")
    for key in ("instance", "item", "demands"):
        assert faulty.get(key) == clean.get(key)


def receipts(header="Transaction"):
    table = sales(40)
    table = table.loc[table.index.repeat(table["sold"] // 5)].drop(columns="sold").reset_index(drop=True)
    times = pd.to_datetime(table.index * 37 % 30_000 + 28_800, unit="s").strftime("%H:%M:%S")
    return table.assign(time=times, **{header: table.index // 2 + 1})


@pytest.mark.parametrize("header", ["Transaction", "Receipt No.", "Beleg-Nr", "seq"])
def test_a_receipts_number_is_never_the_quantity(header):
    found = guessed(receipts(header))
    assert (found["instance"], found["item"], found["history"]) == (
        ["date"],
        ["product"],
        {"repeats": "count"},
    )
    assert "demands" not in found
    assert "demands" not in guessed(receipts(header).assign(**{"Unit price": 2.5}))
    assert (
        guessed(receipts(header).assign(pieces=2)[["date", "product", "pieces", header]])["demands"]
        == "pieces"
    )


def test_a_till_with_one_column_of_stamps():
    till = receipts()
    found = guessed(till.assign(date=till["date"] + " " + till["time"]).drop(columns="time"))
    assert (found["instance"], found["item"], found["history"]) == (
        ["date"],
        ["product"],
        {"repeats": "count"},
    )


def test_a_column_per_day():
    found = guessed(sales().pivot(index="product", columns="date", values="sold").reset_index())
    assert (found["template"], found.get("instance"), found["item"]) == ("newsvendor", None, ["product"])
    assert (found["history"], found.get("demands"), found.get("cohort_size")) == ({}, None, None)


@pytest.mark.parametrize(
    ("header", "template"), [("Price EUR/MWh", "battery"), ("calls", "shifts"), ("kg", "newsvendor")]
)
@pytest.mark.parametrize("step", ["h", "15min"])
def test_a_time_series_is_decided_a_day_at_a_time(header, template, step):
    times = pd.date_range("2024-01-01", periods=960, freq=step)
    values = {header: np.arange(960) % 17}
    apart = {"date": times.strftime("%Y-%m-%d"), "time": times.strftime("%H:%M")}
    for keys in ({"time": times}, apart):
        found = guessed(pd.DataFrame(keys | values))
        assert (found["template"], found["instance"], found["history"]) == (
            template,
            list(keys),
            {"horizon": "day"},
        )
        assert found[found["predict"][0]] == header


def test_daily_prices_suggest_no_battery():
    assert guessed(sales().rename(columns={"sold": "price"}))["template"] != "battery"


@pytest.mark.parametrize(
    ("file", "template", "item", "history"),
    [
        ("till/bread_basket.csv", "newsvendor", ["Item"], {"repeats": "count"}),
        ("m5/ten_products.csv", "newsvendor", ["id"], {}),
        ("prices/germany_2024.csv", "battery", None, {"horizon": "day"}),
        ("arrivals/emergency.csv", "shifts", None, {"horizon": "day"}),
    ],
)
def test_real_exports(shared_data, file, template, item, history):
    found = guessed((shared_data / file).read_bytes())
    assert (found["template"], found.get("item"), found["history"]) == (template, item, history)


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize("key", ["Patient ID", "Patient no.", "Record number"])
@pytest.mark.parametrize("name", ["Name", "Patient", "Patient name"])
def test_people_are_known_by_their_id_and_not_predicted_from_names_or_phones(name, key, dated):
    count = np.arange(200)
    contacts = {name: [f"Person {one}" for one in count], "Phone number": 447700900000 + count}
    table = pd.DataFrame(contacts | {key: count + 5000, "age": count % 60, "called": count % 2})
    table = table.assign(stayed=count % 3 // 2, **{"enrolled": "2024-03-14"} if dated else {})
    found = guessed(table)
    assert (found["item"], found["exclude"]) == ([key], list(contacts))


def test_items_that_are_called_offers_are_no_trial():
    found = guessed(long_table().rename(columns={LONG["item"]: "offer"}))
    assert (found["item"], found["template"]) == (["offer"], "knapsack")


@pytest.mark.parametrize(("step", "spelling"), [("MS", "%Y%m"), ("MS", "%y-%b"), ("W-MON", "%G%V")])
def test_labels_of_months_and_weeks_make_a_history(step, spelling):
    labels = pd.date_range("2019-06-01", periods=60, freq=step).strftime(spelling)
    found = guessed(sales(60).drop(columns="date").assign(when=labels.repeat(3)))
    assert (found["instance"], found["item"], found["demands"]) == (["when"], ["product"], "sold")
    assert "history" in found


@pytest.mark.parametrize("name", ["entsoe_france_2022.csv", "entsoe_finland_2025.csv"])
def test_an_entsoe_export_is_a_day_ahead_schedule(shared_data, name):
    found = guessed((shared_data / "prices" / name).read_bytes())
    assert (found["template"], found["instance"]) == ("battery", ["MTU (CET/CEST)"])
    assert (found["prices"][:15], found["history"]["horizon"]) == ("Day-ahead Price", "day")


def test_a_budget_that_counts_people_is_whole():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"week": np.arange(20).repeat(30), "person": np.tile(np.arange(30), 20), "benefit": rng.random(600)}
    )
    assert guessed(table, template="outreach")["budget"] == 8
