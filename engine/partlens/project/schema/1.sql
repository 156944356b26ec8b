-- Format 1. A released file here never changes: the next format adds one, which migrates from this.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON

CREATE TABLE parts (
    id TEXT PRIMARY KEY,            -- never changes, so labels survive a rename
    category TEXT NOT NULL,
    name TEXT NOT NULL,
    position INTEGER NOT NULL,
    colour TEXT NOT NULL,
    description TEXT NOT NULL,
    guideline TEXT NOT NULL,
    aliases TEXT NOT NULL,          -- JSON list
    fallback TEXT,                  -- the part it counts as where labels never use it, or was merged into
    template TEXT,                  -- JSON
    retired INTEGER NOT NULL
);

CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    geometry TEXT NOT NULL,         -- hash of the positions
    content TEXT NOT NULL,          -- hash of the positions and colours
    source TEXT NOT NULL,
    shard TEXT NOT NULL,
    start INTEGER NOT NULL,
    points INTEGER NOT NULL,
    has_mesh INTEGER NOT NULL,
    category TEXT NOT NULL,
    split TEXT,
    up TEXT NOT NULL,
    turns INTEGER NOT NULL,
    note TEXT NOT NULL DEFAULT '',
    unsure INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL       -- when anything about the item last changed
);
CREATE INDEX items_by_geometry ON items (geometry);
CREATE INDEX items_by_revision ON items (revision);

CREATE TABLE segments (
    item INTEGER NOT NULL REFERENCES items,
    id INTEGER NOT NULL,
    size INTEGER NOT NULL,
    name TEXT NOT NULL,             -- the source's own group name or label
    -- A part without a status is a label set aside, while the part is retired or the item has another category.
    part TEXT REFERENCES parts DEFERRABLE INITIALLY DEFERRED,
    status TEXT CHECK (status IN ('imported', 'confirmed')),
    PRIMARY KEY (item, id)
) WITHOUT ROWID;
CREATE INDEX confirmed_by_part ON segments (part) WHERE status = 'confirmed';

-- Apart from the labels, so that nothing automatic can overwrite one.
CREATE TABLE suggestions (
    item INTEGER NOT NULL REFERENCES items,
    segment INTEGER NOT NULL,
    part TEXT NOT NULL,
    confidence REAL NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (item, segment)
) WITHOUT ROWID;

-- An item's current segments are the imported ones with these moves applied in order.
CREATE TABLE moves (
    item INTEGER NOT NULL REFERENCES items,
    position INTEGER NOT NULL,
    segment INTEGER NOT NULL,
    point_set INTEGER NOT NULL REFERENCES point_sets,
    PRIMARY KEY (item, position)
) WITHOUT ROWID;
CREATE TABLE point_sets (id INTEGER PRIMARY KEY, rows BLOB NOT NULL);  -- see point_sets.py

CREATE TABLE captions (
    item INTEGER NOT NULL REFERENCES items,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    text TEXT NOT NULL,
    model TEXT,                     -- what wrote it; NULL for a person
    PRIMARY KEY (item, id)
) WITHOUT ROWID;

CREATE TABLE edits (
    revision INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,       -- the same in every copy of the project
    author TEXT NOT NULL,
    writer TEXT NOT NULL,           -- the open Project that made it
    time TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- 'done' can be undone and 'undone' redone; 'reversal' records an undo or a redo.
    state TEXT NOT NULL CHECK (state IN ('done', 'undone', 'dropped', 'overtaken', 'reversal'))
);
CREATE INDEX edits_by_state ON edits (author, state, revision);

CREATE TABLE changes (
    revision INTEGER NOT NULL REFERENCES edits,
    position INTEGER NOT NULL,
    item INTEGER,
    target TEXT NOT NULL,           -- a table
    key TEXT NOT NULL,              -- JSON: the row's primary key
    before TEXT NOT NULL,           -- JSON: the columns that changed, or null for no row
    after TEXT NOT NULL,
    PRIMARY KEY (revision, position)
) WITHOUT ROWID;
CREATE INDEX changes_by_item ON changes (item, revision);

-- Who made a change, where that is not the edit's author because a merge brought it in.
CREATE TABLE credits (
    revision INTEGER NOT NULL REFERENCES edits,
    position INTEGER NOT NULL,
    author TEXT NOT NULL,
    PRIMARY KEY (revision, position)
) WITHOUT ROWID;

-- The edits of other copies that this one has taken in, for each item; item 0 is the taxonomy.
CREATE TABLE merged (item INTEGER NOT NULL, uid TEXT NOT NULL, PRIMARY KEY (item, uid)) WITHOUT ROWID;

-- What a merge could not apply, until a person decides.
CREATE TABLE conflicts (
    id TEXT PRIMARY KEY,
    item INTEGER REFERENCES items,  -- NULL for the taxonomy
    target TEXT NOT NULL,           -- a table
    key TEXT NOT NULL,              -- JSON: the row's primary key
    theirs TEXT NOT NULL,           -- JSON: the columns that the other person wants, or null for no row
    author TEXT NOT NULL
);
CREATE INDEX conflicts_by_item ON conflicts (item);

-- The review cards that a person has dealt with.
CREATE TABLE decisions (
    item INTEGER NOT NULL REFERENCES items,
    card TEXT NOT NULL,             -- names what was doubted
    verdict TEXT NOT NULL CHECK (verdict IN ('accepted', 'rejected', 'changed', 'skipped')),
    PRIMARY KEY (item, card)
) WITHOUT ROWID;

-- Segments that people pinned to show what their part means.
CREATE TABLE examples (
    item INTEGER NOT NULL REFERENCES items,
    segment INTEGER NOT NULL,
    part TEXT NOT NULL,
    PRIMARY KEY (item, segment)
) WITHOUT ROWID;

-- What a describer last wrote about an item. Not in the cache, as it shows which sentences a person deleted.
CREATE TABLE descriptions (
    item INTEGER PRIMARY KEY REFERENCES items,
    inputs TEXT NOT NULL,           -- names what it was made from; empty once it is known to be stale
    model TEXT NOT NULL,
    record TEXT NOT NULL            -- JSON
);
