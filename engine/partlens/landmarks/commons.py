"""Importing a category tree of Wikimedia Commons as a landmark, with captions, authors and licences."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import chain, islice, zip_longest
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from partlens.errors import InputError
from partlens.exchange.options import CommonsOptions, ImportReport, Refusal, counted
from partlens.formats.captions import tidy
from partlens.formats.images import SUFFIXES
from partlens.formats.mediawiki import Wiki, plain_text
from partlens.formats.photo_sets import PhotoRecord
from partlens.formats.sites import landmark_name
from partlens.landmarks.importing import store_records
from partlens.landmarks.splits import by_landmark
from partlens.landmarks.storing import work_folder
from partlens.progress import Progress, Update, silent
from partlens.project import Project
from partlens.project.photos import photos_in

MOST_CATEGORIES = 1000
_WIDTH = 1280  # one of the standard widths of thumbnails; Wikimedia refuses others
_FILES_A_REQUEST = 25  # at most 50 come with thumbnails, and their metadata is costly
_FILE, _CATEGORY = 6, 14  # namespaces
_DETAILS = {"author": "Artist", "licence": "LicenseShortName", "licence_url": "LicenseUrl"}


class _File(NamedTuple):
    id: int
    name: str
    categories: tuple[str, ...]


def import_commons(
    project: Project, category: str, options: CommonsOptions | None = None, progress: Progress = silent
) -> ImportReport:
    """`category` is a name or the address of its page. Photos that the landmark has already are not fetched again."""
    options, root = options or CommonsOptions(), _category_name(category)
    before, report = by_landmark(photos_in(project, removed=True)), ImportReport(noun="photo")
    landmark = landmark_name(options.landmark or "", before) or landmark_name(root, before)
    with closing(Wiki(options.api, options.contact, progress)) as wiki:
        project.become("landmarks")
        try:
            files = _list_files(wiki, root, options, report, progress)
            if not files:
                raise InputError(f"The category '{root}' holds no photos. Check its name, whose letter case matters.")
            known = {photo.details.get("file") for photo in before.get(landmark, ())}
            new = [file for file in files if file.name not in known]
            report.already_there = len(files) - len(new)
            for start in range(0, len(new), _FILES_A_REQUEST):
                fetch = _Fetch(project, wiki, landmark, report)
                fetch.run(new[start : start + _FILES_A_REQUEST], Update("Downloading", start, len(new)), progress)
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{options.api} does not answer as a MediaWiki API does.") from error
    progress(Update("Downloading", len(new), len(new)))
    return report


def _category_name(typed: str) -> str:
    """
    >>> _category_name("https://commons.wikimedia.org/wiki/Category:S%C3%A9_de_Lisboa?uselang=pt")
    'Sé de Lisboa'
    """
    if address := re.match(r"\s*https?://[^#]*?(?:/wiki/|title=)([^?&#]*)", typed):
        typed = unquote(address[1])
    if not (name := tidy(re.sub(r"(?i)^\s*category\s*:", "", typed).replace("_", " "))):
        raise InputError("Name a category of Commons, such as 'Lincoln Cathedral'.")
    return name[0].upper() + name[1:]


def _list_files(
    wiki: Wiki, root: str, options: CommonsOptions, report: ImportReport, progress: Progress
) -> list[_File]:
    """A file that is in several categories is filed under the deepest. The categories take turns at the limit."""
    waiting: deque[tuple[str, ...]] = deque([(root,)])
    seen, too_deep = {root}, set()
    files: dict[int, _File] = {}
    while waiting:
        progress(Update("Listing categories", len(seen) - len(waiting), len(seen)))
        path = waiting.popleft()
        title, order = f"Category:{path[-1]}", {"cmtype": "subcat|file", "cmlimit": "max"}
        parts = wiki.query(list="categorymembers", cmtitle=title, **order)
        members = chain.from_iterable(part.get("categorymembers", ()) for part in parts)
        for member in islice(members, MOST_CATEGORIES + 2 * options.limit):  # subcategories come first
            name = member["title"].partition(":")[2]
            if member["ns"] == _CATEGORY and name not in seen:
                if len(path) <= options.depth and len(seen) < MOST_CATEGORIES:
                    seen.add(name)
                    waiting.append((*path, name))
                else:
                    too_deep.add(name)
            elif member["ns"] == _FILE and name.lower().endswith(SUFFIXES):
                file = _File(member["pageid"], name, path)
                files[file.id] = max(files.get(file.id, file), file, key=lambda each: len(each.categories))
    by_category: dict[tuple[str, ...], list[_File]] = {}
    for file in files.values():
        by_category.setdefault(file.categories, []).append(file)
    if too_deep:
        limits = f"the depth of {options.depth} or the limit of {MOST_CATEGORIES:,} categories"
        report.notes.append(f"Categories beyond {limits} were left out: {len(too_deep):,}, like '{min(too_deep)}'.")
    if len(files) > options.limit:
        report.notes.append(f"The limit left out {counted(len(files) - options.limit, 'photo')} or more.")
    return [file for turn in zip_longest(*by_category.values()) for file in turn if file][: options.limit]


class _Fetch(NamedTuple):
    project: Project
    wiki: Wiki
    landmark: str
    report: ImportReport

    def run(self, files: Sequence[_File], start: Update, progress: Progress) -> None:
        """What has come is stored, also after a cancel or a failure."""
        infos, records = self._infos(files), []
        with work_folder(self.project) as folder:
            try:
                for number, file in enumerate(files):
                    progress(Update(start.stage, start.done + number, start.total))
                    try:
                        records.append(self._download(file, infos.get(file.id, {}), folder / "commons" / str(number)))
                    except InputError as error:
                        self.report.refused.append(Refusal(file.name, str(error)))
            finally:
                self._store(records)

    def _infos(self, files: Sequence[_File]) -> dict[int, dict[str, Any]]:
        parts = self.wiki.query(
            prop="imageinfo",
            pageids="|".join(str(file.id) for file in files),
            iiprop="url|extmetadata",
            iiurlwidth=_WIDTH,
            iiextmetadatalanguage="en",
            iiextmetadatafilter="|".join(["ImageDescription", *_DETAILS.values()]),
        )
        infos: dict[int, dict[str, Any]] = {}
        for part in parts:
            infos = {
                page["pageid"]: page["imageinfo"][0] for page in part.get("pages", ()) if page.get("imageinfo")
            } | infos
            if len(infos) == len(files):  # for a single file, the answer would go on with its older versions
                break
        return infos

    def _download(self, file: _File, info: Mapping[str, Any], path: Path) -> PhotoRecord:
        if not (url := info.get("thumburl") or info.get("url")):
            raise InputError("The wiki no longer has this file.")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self.wiki.get(url))
        texts = {key: plain_text(str(each["value"])) for key, each in (info.get("extmetadata") or {}).items()}
        details = {ours: texts[theirs] for ours, theirs in _DETAILS.items() if texts.get(theirs)}
        details |= {"url": tidy(info.get("descriptionurl", url)), "file": file.name}
        name, captions = PurePosixPath(file.name).stem, list(filter(None, [texts.get("ImageDescription")]))
        return PhotoRecord(path, name, captions, None, None, self.landmark, file.categories, details)

    def _store(self, records: Sequence[PhotoRecord]) -> None:
        """The wiki's page stands as the source, and not the temporary file."""
        items = store_records(self.project, records, self.report, silent)
        with self.project.database.transaction():
            pages = [(each.details["url"], items[each.path].id) for each in records if each.path in items]
            self.project.database.executemany("UPDATE items SET source = ? WHERE id = ?", pages)
        names = {str(record.path): record.details["file"] for record in records}
        self.report.refused[:] = [
            Refusal(names.get(each.source, each.source), each.reason) for each in self.report.refused
        ]
