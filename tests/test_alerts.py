"""An alert means that the world changed, and it is not lost."""

import base64
import re
import shutil
from contextlib import closing
from datetime import date

import pytest

from climops.core.errors import ClimopsError
from climops.jobs import operate, provenance, watchdog
from climops.jobs.retrain import retrain
from climops.jobs.run import run
from climops.jobs.status import status
from climops.jobs.what_if import what_if
from climops.products import PRODUCTS
from tests.helpers import TODAY, boom, changed, latest
from tests.providers.web import Receiver


def test_a_rise_sends_one_message_that_leads_with_the_spans(cycle, folder, receiver):
    boom(folder / "eia/INTL.zip", 2010)
    assert [cycle(countries=["XAA"]).sent for _ in range(2)] == [1, 0]
    (body,) = (message["message"] for message in receiver.messages)
    assert "World warning level up for the mean of 2020-2024, of 2025-2029, of 2020-2029: " in receiver.titles[0]
    assert body.index("Sustained warning levels") < body.index("years ahead") < body.index("past years")
    assert "XAA" in body and "XAB" not in body and "New data: Emissions" in body and "INTL.zip" not in body


def test_a_fall_is_silent_and_its_return_is_not(cycle, folder, world, receiver):
    counts = []
    for booming in (True, False, True):
        shutil.copy(world / "eia/INTL.zip", folder / "eia")
        if booming:
            boom(folder / "eia/INTL.zip", 2010)
        counts.append(cycle().sent)
    assert counts == [1, 0, 1]


def test_a_rise_survives_a_failed_run_between(cycle, folder, receiver, monkeypatch):
    boom(folder / "eia/INTL.zip", 2010)
    with monkeypatch.context() as patch:
        patch.setattr(PRODUCTS["warning"], "write", lambda *args: 1 / 0)
        failed = cycle()
    assert "ZeroDivisionError" in failed.failures[0] and failed.sent == 0
    assert "This product failed" in (failed.outlook.folder / "report.html").read_text()
    assert [cycle().sent, cycle().sent] == [1, 0]


def test_a_change_of_method_is_noted_not_alerted(cycle, settings, folder, receiver, monkeypatch):
    assert retrain(settings, only=["warning"], as_of=TODAY).scale["low"] < 0.05 and not cycle().new
    operate.adopt_scale(settings, (-0.09, -0.08))
    moved = cycle()
    assert set(latest(settings, "warning_levels.csv").query("series == 'World'").level) == {3}
    assert "method alone moved World" in moved.outlook.record.changes.method[0]
    monkeypatch.setattr(provenance, "method_version", lambda: "next")
    assert cycle().new and cycle(without_models=["pooled", "bilstm-svm-rf"]).new
    assert receiver.messages == []


def test_new_data_is_compared_under_the_new_method(cycle, settings, folder):
    operate.adopt_scale(settings, (-0.09, -0.08))
    boom(folder / "eia/INTL.zip", 2016, 0.001)
    assert cycle().sent == 0
    operate.adopt_scale(settings, (0.03, 0.15))
    boom(folder / "eia/INTL.zip", 2010)
    assert cycle().sent == 1


def test_each_channel_is_retried_until_delivered(cycle, settings, folder, receiver):
    with closing(Receiver()) as other:
        both = [receiver.channel, other.channel]
        other.faults["/"] = "down"
        boom(folder / "eia/INTL.zip", 2010)
        assert cycle(alert_urls=both).channels_down == ["channel 2 (json)"]
        cycle(alert_urls=[]), cycle(alert_urls=both[:1])
        assert status(settings)["unsent_alerts"] == 1
        other.faults.clear()
        cycle(alert_urls=both), cycle(alert_urls=both)
        assert len(other.messages) == 1 and other.messages == receiver.messages


def test_a_corrected_url_gets_what_the_wrong_one_missed(cycle, folder, receiver):
    receiver.faults["/hook-typo"] = "down"
    boom(folder / "eia/INTL.zip", 2010)
    assert [cycle(alert_urls=[receiver.channel + "-typo"]).sent, cycle().sent, cycle().sent] == [0, 1, 0]


def test_a_bad_url_is_refused_at_the_start_without_showing_it(settings, folder):
    with pytest.raises(ClimopsError, match=r"^Alert channel 1 \(nosuch\) is not a URL that Apprise can use.$"):
        run(changed(settings, alert_urls=["nosuch://planted"]), folder=folder)


def test_temperature_watches_and_the_digest(settings, folder, receiver):
    first = run(settings, folder=folder, only=["global"], as_of=date(2019, 2, 1))
    level = first.outlook.record.products["global"].headline.first_year["q95"]
    path = folder / "gistemp/GLB.Ts+dSST.csv"
    *older, last = path.read_text().splitlines()
    path.write_text(
        "\n".join(
            [
                *older,
                ",".join(
                    ["2019", last.split(",")[1], *(f"{float(v) + 0.28:.2f}" for v in last.split(",")[2:12]), "***\n"]
                ),
            ]
        )
    )
    watching = changed(settings, watches=[{"event": "year_above", "above": level}], default_watches=False)
    assert run(watching, folder=folder, only=["global"], as_of=date(2019, 11, 1)).sent == 1
    assert f"2019: odds of a year above {level:g} °C went from 5% to " in receiver.messages[0]["message"]
    assert run(changed(watching, digest=True), folder=folder, only=["global"], as_of=date(2019, 12, 1)).sent == 1
    assert "What changed" in receiver.messages[1]["message"] and "Watches" not in receiver.messages[1]["message"]


def test_what_if_follows_the_fuels_and_alerts_no_one(cycle, settings, receiver):
    fast, falling = (what_if(settings, dict.fromkeys(["coal", "oil", "gas"], rate)) for rate in (0.05, [0.02, -0.03]))
    assert list(fast.level) == [3] * 10 and list(falling.level) == [2] + [1] * 9
    assert fast.mt_q50.iloc[-1] / fast.mt_q50.iloc[0] == pytest.approx(1.05**9, rel=0.02)
    assert receiver.messages == []


def test_a_failing_job_alerts_once_and_only_success_beats(settings, receiver, providers):
    providers.files["/beat"] = b"ok"
    beating = changed(settings, heartbeat_url=f"{providers.url}/beat")
    for failure in ("disk trouble", "disk trouble", None, None):
        watchdog.report(beating, "climops-run", failure)
    assert receiver.titles == ["climops: climops-run failed", "climops: climops-run works again"]
    assert len(providers.asked("/beat")) == 2


def test_a_message_is_for_a_phone_and_links_to_the_report_and_carries_it(cycle, folder, receiver):
    boom(folder / "eia/INTL.zip", 2010)
    result = cycle(countries=["XAA", "XAB"], report_url="https://example.org/{id}/report.html")
    (message,) = receiver.messages
    title, body = message["title"], message["message"]
    assert re.fullmatch(r"climops: World warning level up for .*: now 3, at \+\d\.\d% a year, and \d+ more", title)
    assert body.startswith("The world's CO2 emissions look set to grow faster") and len(title + body) <= 1000
    left_out = sum(map(len, result.outlook.record.changes.causes.values())) - body.count("\n- ")
    assert f"The report has {left_out} more" in body and f"https://example.org/{result.outlook.record.id}/" in body
    assert base64.b64decode(message["attachments"][0]["base64"]) == result.outlook.report.read_bytes()


def test_a_digest_leads_with_a_final_temperature_and_the_largest_moves(settings, folder, receiver):
    digesting = changed(settings, digest=True, default_watches=False, attach_report=False)
    for day in (date(2018, 6, 2), date(2019, 1, 20)):
        run(digesting, folder=folder, only=["global", "cities"], as_of=day)
    final = latest(settings, "global.csv").query("variable == 'warming' and year == 2018").q50.item()
    (message,) = receiver.messages
    assert message["title"].startswith(f"climops: Final for 2018: Global warming {final:.2f} °C (forecast ")
    assert re.search(r"odds of .* went from \d+% to \d+%", message["message"]) and not message["attachments"]
