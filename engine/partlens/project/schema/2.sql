-- Format 2: photos, and the reconstructions of landmarks.

-- A photo is an item without points. Its one segment, number 0, holds the concept that a person gave it.
CREATE TABLE photos (
    item INTEGER PRIMARY KEY REFERENCES items,
    width INTEGER NOT NULL,         -- of the source file when upright; 0 while the file is missing
    height INTEGER NOT NULL,
    length INTEGER NOT NULL,        -- of its copy in the shard, in bytes
    identity TEXT,                  -- whom or what it shows; NULL makes it an identity of its own
    landmark TEXT NOT NULL,
    categories TEXT NOT NULL,       -- JSON list, from the root of the tree to the leaf
    details TEXT NOT NULL           -- JSON object: author, licence, url and whatever else the source says
);
CREATE INDEX photos_by_identity ON photos (identity);
CREATE INDEX photos_by_landmark ON photos (landmark);

-- A reconstruction is an item with points. Its cameras and tracks are arrays in its shard.
CREATE TABLE reconstructions (item INTEGER PRIMARY KEY REFERENCES items, landmark TEXT NOT NULL);

-- The photo that each of a reconstruction's cameras took.
CREATE TABLE views (
    reconstruction INTEGER NOT NULL REFERENCES items,
    position INTEGER NOT NULL,
    photo INTEGER NOT NULL REFERENCES items,
    turn INTEGER NOT NULL DEFAULT 1,  -- the EXIF orientation that takes the camera's picture to the upright photo
    PRIMARY KEY (reconstruction, position)
) WITHOUT ROWID;
CREATE INDEX views_by_photo ON views (photo);

-- What mining last found. The concepts themselves are rows of `parts`, where people's decisions outlast it.
CREATE TABLE candidates (
    word TEXT PRIMARY KEY,
    landmarks INTEGER NOT NULL,
    photos INTEGER NOT NULL,
    coherence REAL,                 -- NULL where no reconstruction has enough of its photos
    kept INTEGER NOT NULL,
    details TEXT NOT NULL           -- JSON object
);

-- A photo's true concepts for each pixel, as an index image. For scoring only.
CREATE TABLE masks (item INTEGER PRIMARY KEY REFERENCES items, png BLOB NOT NULL);
