package main

import (
	"encoding/json"
	"strings"
)

// work is one request, asked with many values of its variable $n.
type work struct {
	name, title string
	// qis and postGraphile are the selection in each one's schema, aliased to give the same JSON.
	// PostGraphile has none for a work that spans two databases.
	qis, postGraphile string
	// truth is SQL that builds the right answer in PostgreSQL, from one database that has every table.
	truth  string
	values []int
	// timesPostGraphile is the target, as a multiple of its rate.
	timesPostGraphile float64
}

// ofHandler is the target of every work, as a share of the handler's rate.
const ofHandler = 0.9

// Pages go by key. With an offset, PostGraphile's SQL would also fetch the children of every row skipped.
var works = []work{
	{
		name: "Q1", title: "one album by key",
		qis:          `album_by_pk(album_id: $n) { album_id title artist_id }`,
		postGraphile: `albumByAlbumId(albumId: $n) { album_id: albumId title artist_id: artistId }`,
		truth:        `SELECT to_json(a) FROM (SELECT album_id, title, artist_id FROM album WHERE album_id = $1) a`,
		values:       series(1, 347, 1), timesPostGraphile: 4,
	},
	{
		name: "Q2", title: "20 albums with their tracks",
		qis: `album(where: {album_id: {_gt: $n}}, order_by: {album_id: asc}, limit: 20) { album_id title
			tracks(order_by: {track_id: asc}) { track_id name milliseconds } }`,
		postGraphile: `allAlbumsList(condition: {keyAbove: $n}, orderBy: PRIMARY_KEY_ASC, first: 20) { album_id: albumId title
			tracks: tracksByAlbumIdList(orderBy: PRIMARY_KEY_ASC) { track_id: trackId name milliseconds } }`,
		truth: `SELECT json_agg(a) FROM (SELECT album_id, title, ARRAY(
				SELECT json_build_object('track_id', track_id, 'name', name, 'milliseconds', milliseconds)
				FROM track WHERE track.album_id = album.album_id ORDER BY track_id) AS tracks
			FROM album WHERE album_id > $1 ORDER BY album_id LIMIT 20) a`,
		values: series(0, 327, 3), timesPostGraphile: 4,
	},
	{
		name: "Q3", title: "10 artists, albums, tracks, genre",
		qis: `artist(where: {artist_id: {_gt: $n}}, order_by: {artist_id: asc}, limit: 10) { artist_id name
			albums(order_by: {album_id: asc}) { album_id title
			tracks(order_by: {track_id: asc}) { track_id name genre { name } } } }`,
		postGraphile: `allArtistsList(condition: {keyAbove: $n}, orderBy: PRIMARY_KEY_ASC, first: 10) { artist_id: artistId name
			albums: albumsByArtistIdList(orderBy: PRIMARY_KEY_ASC) { album_id: albumId title
			tracks: tracksByAlbumIdList(orderBy: PRIMARY_KEY_ASC) { track_id: trackId name genre: genreByGenreId { name } } } }`,
		truth: `SELECT json_agg(a) FROM (SELECT artist_id, name, ARRAY(
				SELECT json_build_object('album_id', album_id, 'title', title, 'tracks', ARRAY(
					SELECT json_build_object('track_id', track_id, 'name', name, 'genre',
						(SELECT json_build_object('name', genre.name) FROM genre WHERE genre.genre_id = track.genre_id))
					FROM track WHERE track.album_id = album.album_id ORDER BY track_id))
				FROM album WHERE album.artist_id = artist.artist_id ORDER BY album_id) AS albums
			FROM artist WHERE artist_id > $1 ORDER BY artist_id LIMIT 10) a`,
		values: series(0, 265, 3), timesPostGraphile: 5,
	},
	{
		name: "Q4", title: "3,503 tracks, 6 columns",
		qis: `track(order_by: {track_id: asc}, limit: $n) { track_id name composer milliseconds bytes unit_price }`,
		postGraphile: `allTracksList(orderBy: PRIMARY_KEY_ASC, first: $n) {
			track_id: trackId name composer milliseconds bytes unit_price: unitPrice }`,
		truth: `SELECT json_agg(t) FROM (SELECT track_id, name, composer, milliseconds, bytes, unit_price::text
			FROM track ORDER BY track_id LIMIT $1) t`,
		values: series(3503, 3518, 1), timesPostGraphile: 12,
	},
	{
		name: "Q5", title: "100 invoice lines, with track and album from another database",
		qis: `sales_invoice_line(where: {invoice_line_id: {_gt: $n}}, order_by: {invoice_line_id: asc}, limit: 100) {
			invoice_line_id unit_price quantity track { name album { title } } }`,
		truth: `SELECT json_agg(l) FROM (SELECT invoice_line_id, unit_price::text, quantity,
				(SELECT json_build_object('name', name, 'album',
					(SELECT json_build_object('title', title) FROM album WHERE album.album_id = track.album_id))
				FROM track WHERE track.track_id = invoice_line.track_id) AS track
			FROM invoice_line WHERE invoice_line_id > $1 ORDER BY invoice_line_id LIMIT 100) l`,
		values: series(0, 2140, 20),
	},
}

func series(first, last, step int) (values []int) {
	for n := first; n <= last; n += step {
		values = append(values, n)
	}
	return values
}

// request is the body to post, for a selection of this work.
func (w work) request(selection string, n int) []byte {
	body, _ := json.Marshal(map[string]any{
		"operationName": w.name,
		"query":         "query " + w.name + "($n: Int!) { result: " + strings.Join(strings.Fields(selection), " ") + " }",
		"variables":     map[string]int{"n": n},
	})
	return body
}
