"""One line for each kind of finding, with a count and the worst first."""

import json

from blockrig.core.report import codes
from blockrig.core.report.findings import Report
from blockrig.core.report.groups import grouped
from blockrig.core.report.templates import listed


def seam(clip, magnitude):
    return codes.LOOP_SEAM('"{clip}" jumps.', args={"clip": clip}, remedy="Mend it.", magnitude=magnitude, clip=clip)


def test_a_group_is_one_line_that_shows_its_worst_finding_and_counts_the_others():
    findings = [codes.FIXED("Done."), seam("a", 1), codes.NO_CLIPS("None."), seam("b", 30), seam("c", 2)]
    error, warning, info = grouped(findings)
    assert (error.worst.code, info.worst.code) == ("no-clips", "fixed")
    assert str(warning) == 'warning [loop-seam] "b" jumps. Mend it. There are 3 of this kind, also for "c", "a".'
    assert str(info) == "info [fixed] Done."


def test_a_report_lists_the_worst_of_each_kind_first_and_keeps_every_finding():
    report = Report(findings=[seam("a", 1), codes.NO_CUBES("No cubes."), seam("b", 5), codes.NO_CLIPS("None.")])
    report.settle()
    assert [(finding.code, finding.clip) for finding in report.findings] == [
        ("no-clips", None),
        ("loop-seam", "b"),
        ("loop-seam", "a"),
        ("no-cubes", None),
    ]


def test_a_line_stays_short_however_many_findings_it_stands_for():
    (group,) = grouped(seam(f"clip{number}", number) for number in range(500))
    assert str(group).endswith(
        'There are 500 of this kind, also for "clip498", "clip497", "clip496", "clip495", ... (+495).'
    )


def test_a_long_list_is_shortened_in_the_message_and_whole_in_the_json():
    names = [f"bone{{{number}}}" for number in range(76)]
    finding = codes.BONES_LEFT_OUT("Left out: {bones}.", args={"bones": listed(names)})
    assert finding.message.endswith('"bone{7}", ... (+68).') and len(finding.message) < 120
    (restored,) = Report.from_json(json.loads(json.dumps(Report(findings=[finding]).to_json()))).findings
    assert all(f'"{name}"' in restored.full_message for name in names)


def test_a_list_is_never_shortened_by_a_single_name():
    assert listed("abc", most=2).shortened == '"a", "b", "c"'
    assert listed("abcd", most=2).shortened == '"a", "b", ... (+2)'
