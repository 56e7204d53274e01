package main

type store struct{ music, sales database }

// Children are found by an array of their parents' keys, in the same statement, and are sorted here. That costs less
// than a plain join, a statement for each level or sorting in PostgreSQL. LATERAL matches it on one level only.
const (
	albumSQL = `SELECT album_id, title, artist_id FROM album WHERE album_id = $1`

	albumsSQL = `WITH page AS (SELECT album_id, title FROM album WHERE album_id > $1 ORDER BY album_id LIMIT 20)
		SELECT album_id, NULL, title, NULL FROM page
		UNION ALL
		SELECT album_id, track_id, name, milliseconds FROM track WHERE album_id = ANY(ARRAY(SELECT album_id FROM page))`

	artistsSQL = `WITH page AS (
			SELECT album_id, artist_id, name, title
			FROM (SELECT artist_id, name FROM artist WHERE artist_id > $1 ORDER BY artist_id LIMIT 10) r
			LEFT JOIN album USING (artist_id))
		SELECT album_id, NULL, name, artist_id, title FROM page
		UNION ALL
		SELECT album_id, track_id, t.name, g.genre_id, g.name FROM track t LEFT JOIN genre g USING (genre_id)
		WHERE album_id = ANY(ARRAY(SELECT album_id FROM page))`

	tracksSQL = `SELECT track_id, name, composer, milliseconds, bytes, unit_price FROM track ORDER BY track_id LIMIT $1`

	linesSQL = `SELECT invoice_line_id, unit_price, quantity, track_id FROM invoice_line
		WHERE invoice_line_id > $1 ORDER BY invoice_line_id LIMIT 100`

	lineTracksSQL = `SELECT track_id, name, title FROM track LEFT JOIN album USING (album_id) WHERE track_id = ANY($1::int[])`
)

func (s store) album(out, id []byte) ([]byte, error) {
	start := len(out)
	err := s.music.each(albumSQL, id, func(r row) {
		out = number(out, `{"album_id":`, r[0])
		out = text(out, `,"title":`, r[1])
		out = append(number(out, `,"artist_id":`, r[2]), '}')
	})
	if len(out) == start {
		out = append(out, "null"...)
	}
	return out, err
}

func openAlbum(out, id, title []byte) []byte {
	return append(text(number(out, `{"album_id":`, id), `,"title":`, title), `,"tracks":`...)
}

func openTrack(out, id, name []byte) []byte {
	return text(number(out, `{"track_id":`, id), `,"name":`, name)
}

func (s store) albums(out, after []byte) ([]byte, error) {
	albums, tracks := newShelf(), newShelf()
	defer albums.release()
	defer tracks.release()
	err := s.music.each(albumsSQL, after, func(r row) {
		if album, track := r[0], r[1]; track == nil {
			albums.put(nil, album, openAlbum(albums.json, album, r[2]))
		} else {
			tracks.put(album, track, number(openTrack(tracks.json, track, r[2]), `,"milliseconds":`, r[3]))
		}
	})
	albums.sort()
	tracks.sort()
	return albums.list(out, 0, tracks), err
}

func (s store) artists(out, after []byte) ([]byte, error) {
	artists, albums, tracks := newShelf(), newShelf(), newShelf()
	defer artists.release()
	defer albums.release()
	defer tracks.release()
	err := s.music.each(artistsSQL, after, func(r row) {
		album, track, name := r[0], r[1], r[2]
		if track != nil {
			tracks.put(album, track, related(openTrack(tracks.json, track, name), `,"genre":`, r[3] != nil, `{"name":`, r[4]))
			return
		}
		artist := r[3]
		artists.put(nil, artist, append(text(number(artists.json, `{"artist_id":`, artist), `,"name":`, name), `,"albums":`...))
		if album != nil {
			albums.put(artist, album, openAlbum(albums.json, album, r[4]))
		}
	})
	artists.sort()
	albums.sort()
	tracks.sort()
	return artists.list(out, 0, albums, tracks), err
}

func (s store) tracks(out, limit []byte) ([]byte, error) {
	out = append(out, '[')
	err := s.music.each(tracksSQL, limit, func(r row) {
		out = openTrack(comma(out), r[0], r[1])
		out = text(out, `,"composer":`, r[2])
		out = number(out, `,"milliseconds":`, r[3])
		out = number(out, `,"bytes":`, r[4])
		out = append(text(out, `,"unit_price":`, r[5]), '}')
	})
	return append(out, ']'), err
}

func (s store) lines(out, after []byte) ([]byte, error) {
	lines, tracks := newShelf(), newShelf()
	defer lines.release()
	defer tracks.release()
	keys := append(make([]byte, 0, 1024), '{')
	err := s.sales.each(linesSQL, after, func(r row) {
		if len(keys) > 1 {
			keys = append(keys, ',')
		}
		keys = append(keys, r[3]...)
		json := text(number(lines.json, `{"invoice_line_id":`, r[0]), `,"unit_price":`, r[1])
		lines.put(r[3], r[0], number(json, `,"quantity":`, r[2]))
	})
	if err != nil {
		return nil, err
	}
	err = s.music.each(lineTracksSQL, append(keys, '}'), func(r row) {
		hasAlbum := r[2] != nil // A title is never null.
		json := related(text(tracks.json, `{"name":`, r[1]), `,"album":`, hasAlbum, `{"title":`, r[2])
		tracks.put(nil, r[0], append(json, '}'))
	})
	tracks.sort()

	out = append(out, '[')
	for _, line := range lines.items {
		out = append(comma(out), lines.bytes(line)...)
		out = append(number(out, `,"track":`, tracks.find(line.parent)), '}')
	}
	return append(out, ']'), err
}
