"""`python -m benchmarks [SECTION ...]` prints a Markdown table. Run it on an idle machine."""

import sys
import tempfile
from pathlib import Path

from benchmarks import audits, commands, crowd, large_suite, memory, real_pages, scale, steps

SECTIONS = {
    section.__name__: section
    for section in (
        *(steps.miniwob, steps.gymnasium, steps.canvas, steps.episodes, steps.other_steps),
        real_pages.real_pages,
        *(commands.start_up, commands.audit, commands.records, commands.boards),
        audits.audited_suite,
        *scale.SECTIONS,
        large_suite.large_suite,
        *(memory.memory, memory.long_suite, crowd.crowd),
    )
}

chosen = sys.argv[1:] or list(SECTIONS)
if not SECTIONS.keys() >= set(chosen):
    sys.exit(f"The sections are {', '.join(SECTIONS)}")
print("| Work | Fogbox | Peers |\n|---|---|---|")
for name in chosen:
    with tempfile.TemporaryDirectory(prefix="fogbox-bench-") as scratch:
        for row in SECTIONS[name](Path(scratch)):
            print(f"| {' | '.join(row)} |", flush=True)
