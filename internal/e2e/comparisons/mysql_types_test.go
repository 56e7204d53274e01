package comparisons

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/gateway"
	"qis/internal/testkit/mysqltest"
	"qis/sources/mysql"
)

func shapes(sqlType, values string) sample {
	s := quoted(sqlType, values)
	for i, value := range s.values {
		s.values[i] = "ST_GeomFromText(" + value + ")"
	}
	s.text = true
	return s.refusing("order")
}

// mysqlSamples has the types of both MySQL and MariaDB, neither of which lists them in its catalog.
var mysqlSamples = []sample{
	bare("tinyint", "10|9|-1"), bare("smallint unsigned", "10|9|65535"), bare("mediumint", "10|9|-1"), bare("int", "10|9|-1"),
	bare("int(5) unsigned zerofill", "10|9|4294967295"), bare("bigint", "10|9|9007199254740993"), bare("bigint unsigned", "10|9|18446744073709551615"),
	bare("decimal(10,2)", "10|9.5|-0.25"), bare("float", "10|9.1|-0.1"), bare("double", "10|9.1|1e300"), bare("boolean", "1|0|7"),
	bare("bit(1)", "1|0"), bare("bit(9)", "10|9|511"), bare("bit(64)", "10|9|18446744073709551615"), bare("year", "2024|1999"),
	quoted("date", "2024-02-29|1999-12-31"), quoted("time(3)", "10:00:00|09:00:00.5"),
	quoted("datetime(6)", "2024-01-01 10:00:00|1999-01-01 09:00:00.25"), quoted("timestamp NULL", "2024-01-01 10:00:00|1999-01-01 09:00:00"),
	words("char(5)"), words("varchar(9)"), words("tinytext"), words("text"), words("mediumtext"), words("longtext"),
	words("varchar(9) CHARACTER SET latin1"), words("varchar(9) CHARACTER SET utf8mb3"), words("varchar(9) CHARACTER SET utf16"),
	words("varchar(9) COLLATE utf8mb4_bin"), words("varchar(9) COLLATE utf8mb4_unicode_ci"), words("varchar(9) COLLATE utf8mb4_swedish_ci"),
	words("varchar(9) COLLATE utf8mb4_0900_as_cs"), words("varchar(9) COLLATE utf8mb4_uca1400_as_cs"),
	words("varchar(9) COLLATE utf8mb4_0900_bin"), words("varchar(9) COLLATE utf8mb4_nopad_bin"),
	bare("binary(2)", "X'1000'|X'09ff'"), bare("varbinary(4)", "X'10'|X'09ff'|X''"), bare("tinyblob", "X'10'|X'09ff'"), bare("blob", "X'10'|X'09ff'"),
	bare("mediumblob", "X'10'|X'09ff'"), bare("longblob", "X'10'|X'09ff'"),
	quoted("enum('mild','moderate','severe','fatal')", "severe|fatal|mild|moderate"), quoted("enum('z','','é','a')", "a||z|é"),
	quoted("enum('10','9','1') CHARACTER SET latin1", "9|1|10"), quoted("set('z','b','a')", "a|z,a|b|"),
	quoted("json", `{"a": 1}|[1]|"x"`).refusing("deletes"),
	quoted("inet4", "10.1.1.1|9.1.1.1"), quoted("inet6", "10::1|9::1|::ffff:1.2.3.4"),
	quoted("uuid", "00000002-0000-1000-8000-000000000001|00000001-0000-1000-8000-000000000002|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
	shapes("geometry", "POINT(10 1)|LINESTRING(0 0,1 1)"), shapes("point", "POINT(10 1)|POINT(9 1)"), shapes("linestring", "LINESTRING(0 0,1 1)|LINESTRING(0 0,2 2)"),
	shapes("polygon", "POLYGON((0 0,1 1,1 0,0 0))|POLYGON((0 0,2 2,1 0,0 0))"), shapes("multipoint", "MULTIPOINT(0 0,1 1)|MULTIPOINT(2 2)"),
	shapes("multilinestring", "MULTILINESTRING((0 0,1 1))|MULTILINESTRING((0 0,2 2))"),
	shapes("multipolygon", "MULTIPOLYGON(((0 0,1 1,1 0,0 0)))|MULTIPOLYGON(((0 0,2 2,1 0,0 0)))"),
	shapes("geometrycollection", "GEOMETRYCOLLECTION(POINT(1 1))|GEOMETRYCOLLECTION(POINT(2 2))"),
	bare("vector(1)", "X'00002041'|X'00001041'"),
}

func TestEveryTypeOfMySQL(t *testing.T) {
	t.Parallel()
	server := mysqltest.New(t)
	db := server.Open(t)
	var tables []truth
	for i, s := range mysqlSamples {
		printed := "CAST(v AS CHAR)"
		if strings.HasPrefix(s.values[0], "ST_") {
			printed = "ST_AsText(v)"
		} else if strings.HasPrefix(s.values[0], "X'") || strings.HasPrefix(s.sqlType, "bit") {
			printed = "hex(v)"
		}
		if known, found := learn(t, db, s, fmt.Sprint("t", i), printed); found {
			tables = append(tables, known)
		}
	}
	if missing := len(mysqlSamples) - len(tables); missing > 7 {
		t.Errorf("the server lacks %d of the types", missing)
	}
	checkTypes(t, func() gateway.Source { return gateway.Source{Name: "s", Connector: must(mysql.New(server.URL, nil))} }, tables)
}
