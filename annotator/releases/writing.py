"""Making a release: read one snapshot, write every file, store them, and only then let it be seen."""

import codecs
import csv
import uuid
from dataclasses import asdict

import numpy as np
import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.jobs.models import Job
from annotator.releases import formats
from annotator.releases.annotations import raw_annotations
from annotator.releases.card import data_card, describe, for_edition
from annotator.releases.draft import Draft
from annotator.releases.files import remove_unlisted
from annotator.releases.ledger import ENTRY, Ledger, changes_since, entry
from annotator.releases.models import EDITIONS, FULL, IDS_ONLY, Release
from annotator.releases.options import SPLITS, Options
from annotator.releases.plan import Plan
from annotator.releases.records import Record, records
from annotator.releases.scrubbing import Scrubber
from annotator.releases.snapshot import snapshot
from annotator.releases.tagging import tagged
from annotator.releases.tally import Tally
from annotator.releases.work import work_done
from annotator.workflow.linked_places import representatives


def write_release(job: Job, version: str, options: Options) -> Release:
    project = job.project
    job.report(0, 0, "Choosing the splits")
    remove_unlisted(project.pk)
    folder = f"releases/{project.pk}/{uuid.uuid4().hex}"
    release = Release(project=project, version=version, options=asdict(options), folder=folder, files={})
    with Draft() as draft:
        with snapshot(job) as report:
            plan, scrubber, tally, data = Plan(project, options), Scrubber(project), Tally(), _DataFiles(draft)
            ledger: Ledger = np.zeros(plan.size, ENTRY)
            for number, record in enumerate(records(project, plan, scrubber, representatives(project))):
                if number % 5000 == 0:
                    report(number, plan.size, "Writing posts")
                data.add(record)
                tally.add(record)
                ledger[number] = entry(record.external_id, record.line, record.placed.copy_key, record.placed.split)
            data.finish()
            if options.annotations:
                report(plan.size, plan.size, "Writing each person’s annotations")
                answers = raw_annotations(project, ledger, scrubber)
                draft.file(FULL, "annotations.jsonl").writelines(formats.as_json(each) + b"\n" for each in answers)
            report(plan.size, plan.size, "Measuring agreement")
            counts = tally.summary() | {"left_out": plan.left_out, "work": work_done(plan.post_ids)}
            release.about = describe(project, version, options, counts, scrubber)
        for edition in EDITIONS:
            job.report(plan.size, plan.size, "Storing the files")
            about = for_edition(release.about, edition)
            draft.file(edition, "README.md").write(data_card(about).encode())
            draft.store(release, edition)
            manifest = about | {"files": release.files[edition]}
            draft.file(edition, "manifest.json").write(orjson.dumps(manifest, option=orjson.OPT_INDENT_2) + b"\n")
            draft.store(release, edition)
    default_storage.save(release.ledger_path, ContentFile(ledger.tobytes()))
    if previous := project.releases.first():
        release.changes = changes_since(previous, ledger)
    with transaction.atomic():
        job.report(plan.size, plan.size)  # A run that was cancelled, or given up for dead, stops here.
        release.save()
    return release


class _DataFiles:
    def __init__(self, draft: Draft) -> None:
        kinds = [(FULL, "jsonl"), (IDS_ONLY, "jsonl"), (FULL, "bio"), (FULL, "bilou")]
        self.by_split = [[draft.file(edition, f"{split}.{kind}") for edition, kind in kinds] for split in SPLITS]
        self.table = csv.writer(
            codecs.getwriter("utf-8")(draft.file(FULL, "mentions.csv")), quoting=csv.QUOTE_NONNUMERIC
        )
        self.table.writerow(formats.MENTION_COLUMNS)
        self.map, self.separator = draft.file(FULL, "mentions.geojson"), b"\n"
        self.map.write(b'{"type": "FeatureCollection", "features": [')

    def add(self, record: Record) -> None:
        line, split = record.line, record.placed.split
        full, ids_only, bio, bilou = self.by_split[split]
        full.write(formats.as_json(line) + b"\n")
        ids_only.write(formats.as_json(formats.without_text(line)) + b"\n")
        in_bio, in_bilou = tagged(line["text"], record.spans)
        bio.write(in_bio.encode())
        bilou.write(in_bilou.encode())
        for mention in line["location_mentions"]:
            row = formats.mention_row(line, SPLITS[split], mention)
            self.table.writerow(formats.as_cells(row))
            if mention["toponym"]:
                self.map.write(self.separator + formats.as_json(formats.as_feature(row)))
                self.separator = b",\n"

    def finish(self) -> None:
        self.map.write(b"\n]}\n")
