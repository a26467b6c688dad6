"""Reviews of the tracks that a folder's runs were played on, and of the stock ones."""

from collections import Counter
from dataclasses import dataclass

from harness.base.yamlfile import Document
from harness.board.results import Results
from harness.manifest.fingerprint import fingerprint
from harness.manifest.load import STOCK_TRACKS, load_manifest
from harness.manifest.plain import Permission, describe
from harness.review.findings import SEVERITIES, Finding
from harness.review.manifest_rules import manifest_capabilities, manifest_findings, manifest_track


@dataclass(frozen=True)
class TrackReview:
    name: str
    fingerprint: str
    amounts_to: str
    runs: int
    permissions: list[Permission]
    capabilities: dict[str, list[str]]
    findings: list[Finding]


def review_tracks(results: Results) -> list[TrackReview]:
    """A review of each manifest as it was recorded: nothing that it `extends` is opened."""
    stock = {fingerprint(each): each for each in map(load_manifest, STOCK_TRACKS)}
    runs = Counter(attempt.cell.fingerprint for attempt in results.attempts)
    reviews = []
    for key, manifest in (stock | results.manifests).items():
        document = Document(manifest.model_dump(mode="json"), {(): "manifest.json:1"})
        findings = manifest_findings(manifest, document)
        review = TrackReview(
            name=manifest.name,
            fingerprint=key,
            amounts_to=manifest_track(manifest),
            runs=runs[key],
            permissions=describe(manifest),
            capabilities=manifest_capabilities(manifest),
            findings=sorted(findings, key=lambda each: SEVERITIES.index(each.severity)),
        )
        reviews.append(review)
    return sorted(reviews, key=lambda review: (not review.findings, not review.runs))
