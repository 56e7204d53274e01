package main

import (
	"bytes"
	"strconv"
)

type store struct{ music, sales database }

const (
	albumSQL = `SELECT album_id, title, artist_id FROM album WHERE album_id = $1`

	albumsSQL = `SELECT a.album_id, a.title, t.track_id, t.name, t.milliseconds
		FROM (SELECT album_id, title FROM album ORDER BY album_id LIMIT 20 OFFSET $1) a
		LEFT JOIN LATERAL (SELECT track_id, name, milliseconds FROM track WHERE album_id = a.album_id ORDER BY track_id) t ON true`

	artistsSQL = `SELECT r.artist_id, r.name, a.album_id, a.title, t.track_id, t.name, g.genre_id, g.name
		FROM (SELECT artist_id, name FROM artist ORDER BY artist_id LIMIT 10 OFFSET $1) r
		LEFT JOIN album a USING (artist_id) LEFT JOIN track t USING (album_id) LEFT JOIN genre g USING (genre_id)
		ORDER BY r.artist_id, a.album_id, t.track_id`

	tracksSQL = `SELECT track_id, name, composer, milliseconds, bytes, unit_price FROM track ORDER BY track_id LIMIT $1`

	linesSQL = `SELECT invoice_line_id, unit_price, quantity, track_id FROM invoice_line ORDER BY invoice_line_id LIMIT 100 OFFSET $1`

	lineTracksSQL = `SELECT t.track_id, t.name, a.title FROM track t LEFT JOIN album a USING (album_id) WHERE t.track_id = ANY($1::int[])`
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

// parent is the object whose list of children is being written. Its key is empty if there is none.
type parent struct{ key []byte }

func (p *parent) is(key []byte) bool { return bytes.Equal(p.key, key) }

// open ends the object before, and starts the next item of the list.
func (p *parent) open(out, key []byte) []byte {
	out = p.close(out)
	p.key = append(p.key, key...)
	return comma(out)
}

func (p *parent) close(out []byte) []byte {
	if len(p.key) == 0 {
		return out
	}
	p.key = p.key[:0]
	return append(out, "]}"...)
}

func (s store) albums(out, offset []byte) ([]byte, error) {
	var album parent
	out = append(out, '[')
	err := s.music.each(albumsSQL, offset, func(r row) {
		if !album.is(r[0]) {
			out = number(album.open(out, r[0]), `{"album_id":`, r[0])
			out = append(text(out, `,"title":`, r[1]), `,"tracks":[`...)
		}
		if r[2] != nil {
			out = number(comma(out), `{"track_id":`, r[2])
			out = text(out, `,"name":`, r[3])
			out = append(number(out, `,"milliseconds":`, r[4]), '}')
		}
	})
	return append(album.close(out), ']'), err
}

func (s store) artists(out, offset []byte) ([]byte, error) {
	var artist, album parent
	out = append(out, '[')
	err := s.music.each(artistsSQL, offset, func(r row) {
		if !artist.is(r[0]) {
			out = number(artist.open(album.close(out), r[0]), `{"artist_id":`, r[0])
			out = append(text(out, `,"name":`, r[1]), `,"albums":[`...)
		}
		if r[2] != nil && !album.is(r[2]) {
			out = number(album.open(out, r[2]), `{"album_id":`, r[2])
			out = append(text(out, `,"title":`, r[3]), `,"tracks":[`...)
		}
		if r[4] == nil {
			return
		}
		out = number(comma(out), `{"track_id":`, r[4])
		out = text(out, `,"name":`, r[5])
		if r[6] == nil {
			out = append(out, `,"genre":null}`...)
		} else {
			out = append(text(out, `,"genre":{"name":`, r[7]), "}}"...)
		}
	})
	return append(artist.close(album.close(out)), ']'), err
}

func (s store) tracks(out, limit []byte) ([]byte, error) {
	out = append(out, '[')
	err := s.music.each(tracksSQL, limit, func(r row) {
		out = number(comma(out), `{"track_id":`, r[0])
		out = text(out, `,"name":`, r[1])
		out = text(out, `,"composer":`, r[2])
		out = number(out, `,"milliseconds":`, r[3])
		out = number(out, `,"bytes":`, r[4])
		out = append(text(out, `,"unit_price":`, r[5]), '}')
	})
	return append(out, ']'), err
}

// lines writes the JSON of each line and each track once, as pieces, and then puts them together.
func (s store) lines(out, offset []byte) ([]byte, error) {
	buffer := buffers.Get().(*[]byte)
	pieces := (*buffer)[:0]
	defer func() { *buffer = pieces; buffers.Put(buffer) }()

	type line struct {
		json  []byte
		track int
	}
	lines := make([]line, 0, 100)
	keys := append(make([]byte, 0, 1024), '{')
	err := s.sales.each(linesSQL, offset, func(r row) {
		start := len(pieces)
		pieces = number(pieces, `{"invoice_line_id":`, r[0])
		pieces = text(pieces, `,"unit_price":`, r[1])
		pieces = number(pieces, `,"quantity":`, r[2])
		if len(lines) > 0 {
			keys = append(keys, ',')
		}
		keys = append(keys, r[3]...)
		lines = append(lines, line{pieces[start:], integer(r[3])})
	})
	if err != nil {
		return nil, err
	}

	tracks := make(map[int][]byte, len(lines))
	err = s.music.each(lineTracksSQL, append(keys, '}'), func(r row) {
		start := len(pieces)
		pieces = text(pieces, `{"name":`, r[1])
		if r[2] == nil { // A title is never null, so there is no album.
			pieces = append(pieces, `,"album":null}`...)
		} else {
			pieces = append(text(pieces, `,"album":{"title":`, r[2]), "}}"...)
		}
		tracks[integer(r[0])] = pieces[start:]
	})

	out = append(out, '[')
	for _, l := range lines {
		out = append(number(append(comma(out), l.json...), `,"track":`, tracks[l.track]), '}')
	}
	return append(out, ']'), err
}

func integer(digits []byte) int {
	n, _ := strconv.Atoi(string(digits))
	return n
}
