package sqltext

// Statements written now, as showTree prints them.
var treeCases = []testCase{
	{"select 1;", "row | let $1 = 1 => column1=$1:Int!"},
	{
		"SELECT title FROM music.album WHERE id = 1 ORDER BY artist_id DESC, 1 NULLS FIRST LIMIT 5 OFFSET 2",
		"album(title, id, artist_id) | where (id = 1) | sort artist_id desc nulls first, title nulls first | limit 5 offset 2 => title:String!",
	},
	{
		"SELECT upper(title) AS id FROM music.album ORDER BY id, album.id DESC NULLS LAST OFFSET 1 ROW FETCH FIRST ROW ONLY",
		"album(title, id) | let $1 = upper(title) | sort $1, id desc | limit 1 offset 1 => id=$1:String!",
	},
	{"(SELECT title FROM music.album LIMIT 3) ORDER BY id", "album(title, id) | sort id | limit 3 => title:String!"},
	{
		"SELECT MUSIC.album.TITLE, music.old.album.id FROM Music.Album, music.old.album LIMIT ALL",
		"{album(title)} join {old.album(id)} on true => title:String!, id:Int!",
	},
	{
		`SELECT Name, name, "order", o.价格, mixedcase FROM music."odd.one" o`,
		`"odd.one"(Name, name, order, 价格, MixedCase) => Name:String, name:String, order:Int, 价格:Int, MixedCase:Int`,
	},
	{"SELECT name FROM artist", "artist(name) => name:String"},
	{
		"SELECT a.title, s.qty FROM music.album a RIGHT JOIN shop.sale s ON s.album_id = a.id",
		"{sale(album_id, qty)} left {album(id, title)} on (album_id = id) => title:String, qty:Int",
	},
	{
		"SELECT * FROM music.album JOIN music.artist USING (artist_id)",
		"{album(artist_id, id, title)} join {artist(artist_id', name)} on (artist_id = artist_id') => artist_id:Int, id:Int!, title:String!, name:String",
	},
	{
		"SELECT artist_id FROM music.album RIGHT OUTER JOIN music.artist USING (artist_id)",
		"{artist(artist_id)} left {album(artist_id')} on (artist_id' = artist_id) => artist_id:Int!",
	},
	{
		"SELECT artist_id, r.artist_id AS theirs FROM music.album FULL JOIN music.artist r USING (artist_id)",
		"{album(artist_id)} full {artist(artist_id')} on (artist_id = artist_id') | let $1 = coalesce(artist_id, artist_id') => artist_id=$1:Int, theirs=artist_id':Int",
	},
	{
		"SELECT qty FROM shop.sale LEFT JOIN (music.album CROSS JOIN music.artist) ON id = album_id",
		"{sale(album_id, qty)} left {{album(id)} join {artist()} on true} on (id = album_id) => qty:Int",
	},
	{
		"SELECT x FROM ((SELECT * FROM music.album) a (x) JOIN shop.sale ON x = album_id)",
		"{album(id)} join {sale(album_id)} on (id = album_id) => x=id:Int!",
	},
	{
		"SELECT DISTINCT artist_id, 1 FROM music.album ORDER BY artist_id",
		"album(artist_id) | let $1 = 1 | group [artist_id, $1] | sort artist_id => artist_id:Int, column2=$1:Int!",
	},
	{
		"SELECT DISTINCT ON (artist_id) title FROM music.album ORDER BY artist_id, id DESC LIMIT 2",
		"album(title, artist_id, id) | sort artist_id, id desc nulls first | limit 1 per artist_id | sort artist_id, id desc nulls first | limit 2 => title:String!",
	},
	{
		"SELECT artist_id, count(*), sum(DISTINCT id), avg(id) FILTER (WHERE id > 1) FROM music.album GROUP BY 1 HAVING count(*) > 1 ORDER BY max(title)",
		"album(artist_id, id, title) | group [artist_id] $1 = count(*), $2 = sum(distinct id), $3 = avg(CASE((id > 1), id, null)), $4 = max(title) | where ($1 > 1) | sort $4 | let $5 = Int($1) => artist_id:Int, count=$5:Int!, sum=$2:BigInt!, avg=$3:Decimal",
	},
	{
		"SELECT lower(title) || '!' AS loud FROM music.album GROUP BY lower(title)",
		"album(title) | let $1 = lower(title) | group [$1] | let $2 = ($1 || '!') => loud=$2:String!",
	},
	{
		"SELECT id % 2 AS odd, count(*) FILTER (WHERE title = '') + 1 FROM music.album GROUP BY odd",
		"album(id, title) | let $1 = (id % 2) | group [$1] $2 = count(CASE((title = ''), 1, null)) | let $3 = ($2 + 1) => odd=$1:Int!, column2=$3:BigInt!",
	},
	{"SELECT id % 2 AS id FROM music.album GROUP BY id", "album(id) | group [id] | let $1 = (id % 2) => id=$1:Int!"},
	{
		"SELECT 'year' AS unit, extract(year FROM d) FROM shop.t GROUP BY 1, d",
		"t(d) | let $1 = 'year' | group [$1, d] | let $2 = 'year', $3 = extract('year', d) => unit=$2:String!, extract=$3:Decimal",
	},
	{
		"SELECT title, sum(qty) FROM music.album JOIN shop.sale ON id = album_id GROUP BY id",
		"{album(id, title)} join {sale(album_id, qty)} on (id = album_id) | group [id, title] $1 = sum(qty) => title:String!, sum=$1:BigInt",
	},
	{"SELECT 1 FROM music.album HAVING true", "album() | group [] $1 = count(*) | let $2 = 1 => column1=$2:Int!"},
	{
		"SELECT id FROM music.album UNION ALL SELECT album_id FROM shop.sale UNION ALL SELECT NULL ORDER BY id LIMIT 1",
		"{album(id) | let $1 = BigInt(id) -> $1} UNION ALL {sale(album_id) -> album_id} UNION ALL {row | let $2 = null -> $2} as $3 | sort $3 | limit 1 => id=$3:BigInt",
	},
	{
		"SELECT i FROM shop.t MINUS SELECT qty FROM shop.sale INTERSECT SELECT id FROM music.album",
		"{t(i) -> i} EXCEPT {{sale(qty) -> qty} INTERSECT {album(id) -> id} as $1 -> $1} as $2 => i=$2:Int",
	},
	{
		"SELECT '2024-03-10' AS day UNION SELECT d FROM shop.t",
		"{row | let $1 = Date'2024-03-10' -> $1} UNION {t(d) -> d} as $2 => day=$2:Date",
	},
	{
		"SELECT title FROM (SELECT id, title FROM music.album UNION ALL SELECT * FROM music.artist) u",
		"{album(title) -> title} UNION ALL {artist(name) -> name} as $1 => title=$1:String",
	},
	{
		"SELECT title FROM (SELECT id, title FROM music.album UNION SELECT * FROM music.artist) u",
		"{album(id, title) -> id, title} UNION {artist(artist_id, name) -> artist_id, name} as $1, $2 => title=$2:String",
	},
	{
		"WITH a (n) AS (SELECT id FROM music.album), b AS (SELECT n FROM a) SELECT a.n FROM a, b WHERE a.n < b.n",
		"{album(id)} join {album(id')} on true | where (id < id') => n=id:Int!",
	},
	{
		"SELECT title FROM byartist WHERE id > :after",
		"album(id, title, artist_id) | where (artist_id = :artist) | where (id > :after) => title:String!",
	},
	{
		"SELECT id FROM music.album WHERE EXISTS (SELECT DISTINCT *, 1 / qty FROM shop.sale WHERE album_id = id ORDER BY qty LIMIT 1)",
		"album(id) | where exists{sale(album_id) | where (album_id = id)} => id:Int!",
	},
	{
		"SELECT id FROM music.album WHERE NOT EXISTS (SELECT DISTINCT qty FROM shop.sale OFFSET 1)",
		"album(id) | where NOT(exists{sale(qty) | group [qty] | limit * offset 1}) => id:Int!",
	},
	{
		"SELECT id FROM music.album WHERE id = 0 OR id IN (SELECT DISTINCT album_id FROM shop.sale WHERE qty > 1 ORDER BY 1)",
		"album(id) | where ((id = 0) OR exists{sale(album_id, qty) | where ((qty > 1) AND (id = album_id))}) => id:Int!",
	},
	{
		"SELECT id FROM music.album WHERE id IN (SELECT qty FROM shop.sale ORDER BY qty LIMIT 1)",
		"album(id) | where exists{sale(qty) | sort qty | limit 1 | where (id = qty)} => id:Int!",
	},
	{
		"SELECT id FROM music.album WHERE id NOT IN (SELECT qty FROM shop.sale)",
		"album(id) | where (NOT(exists{sale(qty) | where (id = qty)}) AND NOT(exists{sale(qty') | where IS NULL(qty')}) AND (NOT(IS NULL(id)) OR NOT(exists{sale()}))) => id:Int!",
	},
	{
		"SELECT id IN (SELECT qty FROM shop.sale) AS sold FROM music.album",
		"album(id) | let $1 = CASE(exists{sale(qty) | where (id = qty)}, true, (exists{sale(qty') | where IS NULL(qty')} OR (IS NULL(id) AND exists{sale()})), null, false) => sold=$1:Boolean",
	},
	{
		"SELECT lower(title) FROM music.album GROUP BY 1 HAVING lower(title) IN (SELECT name FROM music.artist)",
		"album(title) | let $1 = lower(title) | group [$1] | where exists{artist(name) | where ($1 = name)} => lower=$1:String!",
	},
	{
		"SELECT EXISTS (SELECT 1 FROM shop.sale) BETWEEN false AND true AS twice",
		"row | let $1 = ((exists{sale()} >= false) AND (exists{sale()} <= true)) => twice=$1:Boolean!",
	},
	{
		"SELECT coalesce(qty, 0), qty IS NULL AS unknown, CASE WHEN qty > 1 THEN 1 ELSE 0 END AS many, nullif(album_id, 1) FROM shop.sale",
		"sale(qty, album_id) | let $1 = coalesce(qty, 0), $2 = IS NULL(qty), $3 = CASE((qty > 1), 1, 0), $4 = nullif(album_id, BigInt'1') => coalesce=$1:Int!, unknown=$2:Boolean!, many=$3:Int!, nullif=$4:BigInt",
	},
	{
		"SELECT max(i), count(f), coalesce(max(f), 0) FROM shop.t",
		"t(i, f) | group [] $1 = max(i), $2 = count(f), $3 = max(f) | let $4 = Int($2), $5 = coalesce($3, Float'0') => max=$1:Int, count=$4:Int!, coalesce=$5:Float",
	},
	{
		"SELECT count(*) FROM shop.sale UNION ALL SELECT count(*) FROM shop.t",
		"{sale() | group [] $1 = count(*) -> $1} UNION ALL {t() | group [] $2 = count(*) -> $2} as $3 | let $4 = Int($3) => count=$4:Int!",
	},
	{
		"SELECT id, coalesce(id, 0), count(*) FROM loose.note GROUP BY id",
		"note(id) | group [id] $1 = count(*) | let $2 = coalesce(id, 0), $3 = Int($1) => id:Int, coalesce=$2:Int, count=$3:Int!",
	},
	{"SELECT * FROM lab.gene", "gene(id, size, symbol, name, ID) => id:Int!, size:String!, symbol:String!, name:String, ID:Int"},
	{
		"SELECT ancient, coalesce(loc, ''), sym FROM lab.gene",
		"gene(ancient, loc, sym) | let $1 = coalesce(loc, '') => ancient:Int, coalesce=$1:String, sym:String!",
	},
	{"SELECT * FROM oldGenes", "gene(size) => size:Int"},
}

// Statements written before the tables of lab changed.
var driftCases = []testCase{
	{
		"SELECT * FROM lab.gene",
		"gene(id, loc, sym, size, junk, symbol, name, ID) => id:Int!, loc:String, sym:String!, size:Int, junk:Int, symbol:String!, name:String, ID:Int",
	},
	{"SELECT size + 1, junk FROM lab.gene", "gene(size, junk) | let $1 = (size + 1) => column1=$1:Int, junk:Int"},
	{"SELECT Id, name FROM lab.gene, music.artist", "{gene(id)} join {artist(name)} on true => id:Int!, name:String"},
	{"SELECT qty FROM sale", "sale(qty) => qty:Int"},
	{
		"SELECT name FROM music.artist WHERE EXISTS (SELECT 1 FROM lab.probe WHERE name = 'x')",
		"artist(name) | where exists{probe() | where (name = 'x')} => name:String",
	},
	{"SELECT p.*, r.name FROM lab.probe p, music.artist r", "{probe(id)} join {artist(name)} on true => id:Int!, name:String"},
	{
		"SELECT *, -id AS negated FROM lab.probe ORDER BY 2",
		"probe(id, name) | let $1 = negate(id) | sort $1 => id:Int!, name:String, negated=$1:Int!",
	},
	{"SELECT id % 2 AS name FROM lab.probe GROUP BY name", "probe(id) | let $1 = (id % 2) | group [$1] => name=$1:Int!"},
	{
		"SELECT * FROM (SELECT id FROM lab.probe) a (x), lab.probe b (y)",
		"{probe(id)} join {probe(id', name)} on true => x=id:Int!, y=id':Int!, name:String",
	},
	{
		"SELECT p.* FROM lab.probe p JOIN lab.probe q ON p.id = q.id GROUP BY q.id, p.id",
		"{probe(id, name)} join {probe(id')} on (id = id') | group [id', id, name] => id:Int!, name:String",
	},
	{
		"SELECT * FROM (SELECT * FROM lab.probe UNION SELECT * FROM lab.probe) p GROUP BY 1",
		"{probe(id, name) -> id, name} UNION {probe(id', name') -> id', name'} as $1, $2 | group [$1] => id=$1:Int!",
	},
	{"SELECT * FROM lab.probe UNION SELECT qty FROM shop.sale", "{probe(id) -> id} UNION {sale(qty) -> qty} as $1 => id=$1:Int"},
	{
		"SELECT * FROM lab.probe UNION ALL SELECT * FROM lab.probe",
		"{probe(id, name) -> id, name} UNION ALL {probe(id', name') -> id', name'} as $1, $2 => id=$1:Int!, name=$2:String",
	},
	{
		"SELECT qty FROM shop.sale WHERE qty IN (SELECT * FROM lab.probe)",
		"sale(qty) | where exists{probe(id) | where (qty = id)} => qty:Int",
	},
}
