"""Which photos show the same person or thing. They stay in one split, or a model would be tested on what it learned."""

from collections.abc import Sequence

from partlens.project import SPLITS, Edit, Item, Project
from partlens.project.photos import photo_of, set_identity
from partlens_explorer.state.catalogue import in_any_case
from partlens_explorer.state.item_edits import ItemEdits


def photos_of_identity(project: Project, identity: str) -> list[Item]:
    query = """SELECT items.* FROM items WHERE NOT removed
               AND id IN (SELECT item FROM photos WHERE identity GLOB ?) ORDER BY id"""
    return list(map(Item._make, project.database.execute(query, (in_any_case(identity),))))


class IdentityEdits(ItemEdits):
    def set_split(self, split: str | None, items: Sequence[Item] = ()) -> None:
        """The open photo takes the others of its identity along."""
        identity = photo_of(self._document.project, self.item).identity
        others = photos_of_identity(self._document.project, identity) if identity else []
        super().set_split(split, list(dict.fromkeys([self.item, *items, *others])))

    def identify(self, items: Sequence[Item], typed: str) -> bool:
        """Give photos an identity, or none. Its photos then all go to the most held-out of their splits."""
        project, identity = self._document.project, " ".join(typed.split())
        known = photos_of_identity(project, identity) if identity else []
        group = {item.id: project.item(item.id) for item in (*items, *known)} if identity else {}
        split = max((item.split for item in group.values() if item.split), key=SPLITS.index, default=None)
        moved = [item for item in group.values() if item.split != split]

        def change(edit: Edit) -> None:
            for item in items:
                set_identity(edit, item, identity)
            for item in moved:
                edit.set_split(item, split)

        subject = self.subject(items)
        summary = f"Give {subject} the identity {identity}" if identity else f"Take the identity off {subject}"
        saved = self._document.edit(summary, change, len(items) + len(moved))
        if saved and (displaced := [item for item in moved if item.split]):
            self._document.notices.warn(
                f"Moved {self.subject(displaced)} to the {split} split, since an identity must not be in two."
            )
        return saved
