from dataclasses import replace

from graphs import BRIEF, TINY, club_facts, write_rows

from linklens import engine
from linklens.app.ui.models.comparing import caveats
from linklens.engine.store.database import workspace_database
from linklens.engine.store.fact_log import FactLog

DIFFERENT = "These were not measured on the same test. Compare each with its own baseline."


def test_another_export_of_the_same_name_and_size_is_another_test(models, tmp_path):
    def beside_the_first(facts, **options):
        path, settings = write_rows(tmp_path / "club.tsv", facts), TINY["kbgat"] | BRIEF
        other = engine.train("kbgat", path, settings=settings, device="cpu", **options).summary
        assert (other.dataset, other.triples) == ("club", models["kbgat"].summary.triples)
        return caveats({"first": models["kbgat"].summary, "other": other})

    assert beside_the_first([("person 0", "has town", "town 1"), *club_facts()[1:]]) == [DIFFERENT]
    FactLog(workspace_database(), "club").decide("", {("person 1", "knows", "person 2"): "accepted"})
    assert beside_the_first(club_facts()[::-1], accepted=True) == []


def test_a_stopped_or_updated_model_is_named_and_an_unrecorded_test_is_not_vouched_for(models, data):
    whole = models["kbgat"].summary
    summaries = {
        "half": replace(whole, stopped_early=True),
        "newer": engine.update(models["kbgat"], data["kbgat"]).summary,
        "old": replace(whole, test_digest=None),
    }
    assert caveats(summaries) == [
        "These tests may differ: an earlier LinkLens did not record that of old.",
        "The training of half was stopped early, so a finished one may do better.",
        "newer has been updated, and its figures are from before the update.",
    ]
    assert caveats({"whole": whole, "old": replace(whole, test_digest=None, seed=1)}) == [DIFFERENT]
