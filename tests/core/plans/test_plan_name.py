import pytest

from core.plans.plan_name import checked_name, free_name


@pytest.mark.parametrize(
    "name", ["साप्ताहिक कॉल", "โทรทุกสัปดาห์", "تماس\u200cها", "週次・発注", "d’été", "அழைப்பு"]
)
def test_a_name_may_be_in_any_script(name):
    assert checked_name(f" {name} ") == name


def test_the_suggested_name_keeps_its_words_whole():
    assert free_name("साप्ताहिक कॉल (copy)", {"साप्ताहिक-कॉल"}) == "साप्ताहिक-कॉल-2"
    assert free_name("2025: ☎️", set()) == "plan"
