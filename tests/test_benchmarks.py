from benchmarks.scaling import SAMPLES_A_FINDING, make_task
from benchmarks.throughput import JudgedSample, TimedCampaign
from broker import folder
from farm.store.summary import Summary


def test_each_failure_in_the_scaling_benchmarks_task_is_a_finding_of_its_own(tmp_path):
    task = make_task(tmp_path, 3 * SAMPLES_A_FINDING)

    findings = folder.load(task / "summary.json", Summary).findings
    assert [(finding.seeds, finding.confirmed) for finding in findings] == [((seed,), True) for seed in (200, 400, 600)]


def test_a_probe_counts_only_where_its_program_ran_to_the_end():
    samples = [JudgedSample({}, probes=10, nodes=500, valid_results=valid) for valid in (6, 2, 0)]
    timed = TimedCampaign(samples, seconds=1, cpu_seconds=2, peak_slot_bytes=0)
    assert (timed.probes_judged, timed.comparisons) == (10, 40)
