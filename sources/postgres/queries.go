package postgres

// The catalog queries. $1 is the array of the configured schemas, which is empty for the current one.

const (
	chosenSchemas = `SELECT n.oid FROM pg_catalog.pg_namespace n
		WHERE n.nspname = ANY($1::name[]) OR (cardinality($1::name[]) = 0 AND n.nspname = current_schema())`

	servedKinds  = `c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition`
	servedTables = `c.relnamespace IN (` + chosenSchemas + `) AND ` + servedKinds

	// tally changes when any of its rows does, since a changed row has a new xmin.
	tally = `count(*) || ':' || coalesce(sum(x.xmin::text::int8), 0)`

	// isServed is a look-up in a hash table. Without IS TRUE it is a join, and a quadratic one
	// while the catalog's statistics lag behind a migration.
	isServed = `IN (SELECT oid FROM served) IS TRUE`
	isListed = `IN (SELECT unnest($1::oid[])) IS TRUE`

	fingerprintQuery = `WITH served AS (SELECT c.oid, c.xmin FROM pg_catalog.pg_class c WHERE ` + servedTables + `)
		SELECT md5(concat_ws(' ',
			(SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database()),
			(SELECT ` + tally + ` || ':' || sum(x.oid::int8) FROM pg_catalog.pg_namespace x WHERE x.oid IN (` + chosenSchemas + `)),
			(SELECT ` + tally + ` FROM served x),
			(SELECT ` + tally + ` FROM pg_catalog.pg_attribute x WHERE attnum > 0 AND attrelid ` + isServed + `),
			(SELECT ` + tally + ` FROM pg_catalog.pg_index x WHERE (indisunique OR indexprs IS NOT NULL) AND indrelid ` + isServed + `),
		(SELECT ` + tally + ` FROM pg_catalog.pg_proc x WHERE proname = ANY($3::name[])),
			(SELECT ` + tally + ` FROM pg_catalog.pg_constraint x WHERE (contype IN ('f', 'c', 'x') OR NOT convalidated)
				AND (conrelid ` + isServed + ` OR conrelid IN (SELECT inhrelid FROM pg_catalog.pg_inherits) IS TRUE)),
			(SELECT ` + tally + ` FROM pg_catalog.pg_inherits x WHERE inhparent ` + isServed + `),
			(SELECT ` + tally + ` FROM pg_catalog.pg_description x
				WHERE classoid = 'pg_catalog.pg_class'::regclass AND objoid ` + isServed + `),
			(SELECT ` + tally + ` FROM pg_catalog.pg_type x WHERE typrelid = 0 AND typelem = 0 AND typnamespace NOT IN
				(SELECT oid FROM pg_catalog.pg_namespace WHERE nspname LIKE 'pg\_temp\_%')),
			(SELECT ` + tally + ` FROM pg_catalog.pg_enum x),
			(SELECT ` + tally + ` FROM pg_catalog.pg_auth_members x),
			(SELECT concat(oid, rolsuper, rolinherit) FROM pg_catalog.pg_roles WHERE rolname = current_user)))`

	// watchQuery skips the fingerprint while no transaction has ended since the moment $2. $3 names the routines.
	// A standby's snapshot does not list the running ones, so there it proves nothing.
	watchQuery = `SELECT moment, CASE WHEN moment <> $2 OR pg_is_in_recovery() THEN (` + fingerprintQuery + `) END
		FROM concat_ws(' ', txid_current_snapshot(), pg_postmaster_start_time(), current_database(), current_schema()) moment`

	// databaseQuery reads through JSON what older servers have no column for.
	databaseQuery = `SELECT current_schema(), oid, has_function_privilege('pg_catalog.pg_control_system()', 'EXECUTE'),
			CASE coalesce(to_jsonb(d) ->> 'datlocprovider', 'c') WHEN 'c' THEN datcollate IN ('C', 'POSIX') WHEN 'b' THEN true END
		FROM pg_catalog.pg_database d WHERE datname = current_database()`

	clusterQuery = `SELECT system_identifier FROM pg_catalog.pg_control_system()`

	// foldingQuery prefers the database's collation. The letters fail C, Turkish and ICU in turn.
	foldingQuery = `SELECT CASE WHEN upper('éiß') = 'ÉIß' THEN '"default"' ELSE (
		SELECT 'pg_catalog.' || quote_ident(collname) FROM pg_catalog.pg_collation
		WHERE collname IN ('pg_c_utf8', 'C.utf8', 'C.UTF-8', 'en_US.utf8', 'en_US.UTF-8')
			AND collnamespace = 'pg_catalog'::regnamespace
		ORDER BY collname = 'pg_c_utf8' DESC, collname LIMIT 1) END`

	schemasQuery = `SELECT nspname FROM pg_catalog.pg_namespace WHERE oid IN (` + chosenSchemas + `)`

	typesQuery = `SELECT oid, typbasetype, CASE WHEN typinput = 'pg_catalog.array_in'::regproc THEN typelem END, typname = 'citext'
		FROM pg_catalog.pg_type WHERE typbasetype <> 0 OR typelem <> 0 OR typname = 'citext'`

	tablesQuery = `SELECT c.oid, n.nspname, c.relname, c.relkind, c.relrowsecurity,
			c.relkind = 'r' AND c.oid IN (SELECT inhparent FROM pg_catalog.pg_inherits),
			has_schema_privilege(n.oid, 'USAGE'), has_table_privilege(c.oid, 'SELECT')
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		WHERE ` + servedTables + ` ORDER BY n.nspname, c.relname`

	// The queries below take the array of the tables' oids as $1.

	columnsQuery = `SELECT attrelid, attnum, attname, atttypid, format_type(atttypid, atttypmod), attnotnull, attcollation, xmin
		FROM pg_catalog.pg_attribute WHERE attrelid ` + isListed + ` AND attnum > 0 AND NOT attisdropped`

	grantedColumnsQuery = `SELECT attrelid, attnum FROM pg_catalog.pg_attribute
		WHERE attrelid = ANY($1::oid[]) AND attnum > 0 AND has_column_privilege(attrelid, attnum, 'SELECT')`

	commentsQuery = `SELECT objoid, objsubid, description FROM pg_catalog.pg_description
		WHERE classoid = 'pg_catalog.pg_class'::regclass AND objoid ` + isListed

	uniquesQuery = `SELECT indrelid, indisprimary, (indkey::int2[])[0:indnkeyatts - 1], indexrelid FROM pg_catalog.pg_index
		WHERE indrelid ` + isListed + ` AND indisunique AND indisvalid AND indpred IS NULL ORDER BY 1, 3`

	// uncheckedNotNullsQuery finds NOT NULL … NOT VALID, under which old rows may still be null.
	uncheckedNotNullsQuery = `SELECT conrelid, conkey[1] FROM pg_catalog.pg_constraint
		WHERE conrelid ` + isListed + ` AND contype = 'n' AND NOT convalidated`

	foreignKeysQuery = `SELECT conrelid, conkey, confrelid, confkey, convalidated, to_jsonb(k) ->> 'conperiod' = 'true', oid
		FROM pg_catalog.pg_constraint k
		WHERE conrelid ` + isListed + ` AND contype = 'f' AND conparentid = 0 ORDER BY conrelid, conkey, conname`

	// partitionKeysQuery gives the foreign keys that partitions declare for themselves, as if their table had declared them.
	partitionKeysQuery = `WITH RECURSIVE part (root, id) AS (
			SELECT oid, oid FROM pg_catalog.pg_class WHERE relkind = 'p' AND oid ` + isListed + `
			UNION ALL SELECT root, inhrelid FROM part JOIN pg_catalog.pg_inherits ON inhparent = id)
		SELECT DISTINCT root, ARRAY(
				SELECT whole.attnum FROM unnest(conkey) WITH ORDINALITY AS named (attnum, place)
				JOIN pg_catalog.pg_attribute own ON own.attrelid = id AND own.attnum = named.attnum
				JOIN pg_catalog.pg_attribute whole ON whole.attrelid = root AND whole.attname = own.attname ORDER BY place),
			confrelid, confkey, false, to_jsonb(k) ->> 'conperiod' = 'true'
		FROM part JOIN pg_catalog.pg_constraint k ON conrelid = id
		WHERE id <> root AND contype = 'f' AND conparentid = 0 ORDER BY 1, 2, 3`
)
