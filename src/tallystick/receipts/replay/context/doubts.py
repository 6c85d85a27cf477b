"""The changes that may make a number untrue, though its source gives the same figure."""

from collections.abc import Iterator
from functools import cached_property

from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.context.amendments import Amendments
from tallystick.receipts.replay.context.duplicate_labels import DuplicateLabels
from tallystick.receipts.replay.context.file_operands import FileOperands
from tallystick.receipts.replay.context.nearby_changes import NearbyChanges
from tallystick.receipts.replay.context.superlatives import Superlatives
from tallystick.receipts.replay.context.unseen_changes import UnseenChanges
from tallystick.receipts.replay.current_value import CurrentValues
from tallystick.receipts.replay.findings import (
    SAME,
    CurrentSource,
    Finding,
    doubted,
    lost,
)
from tallystick.receipts.replay.sources.file_versions import InputFiles
from tallystick.receipts.replay.sources.source_files import changed_text, is_search
from tallystick.receipts.replay.sources.sources_today import SourcesToday
from tallystick.receipts.tracer import Tracer


class Doubts:
    def __init__(
        self,
        tracer: Tracer,
        numbers: list[Traced],
        sources: SourcesToday,
        inputs: InputFiles,
        values: CurrentValues,
        superlatives: Superlatives,
    ) -> None:
        self._goal = tracer.goal
        self._origins = tracer.origins
        self._sources = sources
        self._values = values
        self._superlatives = superlatives
        self._operands = FileOperands(tracer, values, superlatives, self._read_again)
        self._nearby_changes = NearbyChanges({each.cell for each in numbers if each.cell})
        self._duplicate_labels = DuplicateLabels(tracer.goal)
        self._amendments = Amendments(tracer, sources.left_by_run)
        self._unseen = UnseenChanges(tracer, numbers, inputs, sources.own, sources.of)

    def of(self, traced: Traced) -> Iterator[Finding]:
        yield self._operands.check(traced)
        yield self._superlatives.check(traced)
        yield self._by_nearby_changes(traced)
        for changed in self._values.in_changed_sources(traced):
            yield self._duplicate_labels.check(changed)
            yield self._amendments.check(changed)
        yield self._values.same_digits_nearby(traced)
        yield self._values.new_groups(traced)
        yield self._by_assumptions(traced)
        yield self._by_attachments(traced)
        yield self.by_new_warnings(traced)
        yield self._unseen.check(traced, is_extreme=self._superlatives.has_superlative(traced))

    def _by_nearby_changes(self, traced: Traced) -> Finding:
        sentence = traced.claim.sentence
        said = f"{sentence.block.lead}\n{sentence.text}\n{self._goal}"
        for origin, old, new in self._values.found_again(traced):
            was_read = origin.kind == "file" and not is_search(origin)
            if problem := self._nearby_changes.change(old, new, said, was_read=was_read):
                return doubted(self._sources.of(origin).cause, problem)
        return SAME

    def by_new_warnings(self, traced: Traced) -> Finding:
        for now in (self._sources.of(each) for each in traced.origins if each.kind == "query"):
            if now.new_warning:
                return doubted(now.cause, f"its query now warns: {now.new_warning}")
        return SAME

    def _by_assumptions(self, traced: Traced) -> Finding:
        """An operand with no source may be a sum that the model did in its head."""
        assumed = [each for leaf in traced.leaves for each in leaf.basis.assumptions]
        if assumed and (cause := self._first_change):
            return doubted(cause, f"{assumed[0]} may have been worked out from it")
        return SAME

    @cached_property
    def _first_change(self) -> str:
        sources = (self._sources.of(each) for each in self._origins if not each.calculated)
        return next((each.cause for each in sources if each.is_checked and not each.is_same), "")

    def _by_attachments(self, traced: Traced) -> Finding:
        """An operand with no source may have been read off a picture."""
        is_unsourced = any(leaf.basis.unsourced for leaf in traced.leaves)
        cause = changed_text(self._sources.changed_attachments)
        return lost(cause, "") if cause and is_unsourced else SAME

    def _read_again(self, source: Origin) -> CurrentSource | None:
        """Today's version of the source. None unless it is a file that someone has changed."""
        is_read = source.kind == "file" and source not in self._sources.generated
        now = self._sources.of(source) if is_read else None
        return now if now and now.is_checked and not now.is_same else None
