package sqlite

import (
	"context"
	"database/sql/driver"
	"encoding/binary"
	"time"
	"unsafe"

	"modernc.org/libc"
	"modernc.org/libc/sys/types"
	lib "modernc.org/sqlite/lib"
)

// This file and those on locks are all that touches SQLite's C interface. They stand in for database/sql, which takes
// about 2 times as long for a read by key and 3 times for a scan, where it allocates for every cell and these bindings never do:
//
//	go test ./sources/sqlite -run '^$' -bench Bindings -count 4
//
// Its driver also turns text that looks like a time into one, which would change the value.

const (
	busyTimeout = 5 * time.Second
	busyPause   = 5 * time.Millisecond
	// stepsPerLook is how many of SQLite's instructions run between two looks for a cancellation.
	stepsPerLook  = 2000
	maxStatements = 128
	pointerSize   = int(unsafe.Sizeof(uintptr(0)))
)

// engineError is a failure that SQLite reports.
type engineError struct {
	code, extended int32
	message        string
}

func (e *engineError) Error() string { return e.message }

// database is one connection, for one goroutine at a time.
type database struct {
	tls    *libc.TLS
	handle uintptr
	// cancelled points to a flag that SQLite's callbacks watch.
	cancelled  uintptr
	statements map[string]uintptr
}

func openDatabase(uri string, access int32) (*database, error) {
	tls := libc.NewTLS()
	db := &database{tls: tls, cancelled: libc.Xcalloc(tls, 1, 4), statements: map[string]uintptr{}}
	name := cString(tls, uri)
	var code int32
	db.handle = db.result(func(out uintptr) {
		code = lib.Xsqlite3_open_v2(tls, name, out, access|lib.SQLITE_OPEN_URI|lib.SQLITE_OPEN_NOMUTEX, 0)
	})
	libc.Xfree(tls, name)
	if code == lib.SQLITE_OK {
		code = db.configure()
	}
	if code != lib.SQLITE_OK {
		defer db.close()
		return nil, db.failure(code)
	}
	return db, nil
}

func (db *database) configure() int32 {
	lib.Xsqlite3_busy_handler(db.tls, db.handle, cFunction(waitForLock), db.cancelled)
	lib.Xsqlite3_progress_handler(db.tls, db.handle, stepsPerLook, cFunction(isCancelled), db.cancelled)
	// Otherwise the quoted name of a dropped column is read as a string.
	off := libc.NewVaList(int32(0), uintptr(0))
	defer libc.Xfree(db.tls, off)
	code := lib.Xsqlite3_db_config(db.tls, db.handle, lib.SQLITE_DBCONFIG_DQS_DML, off)

	name := cString(db.tls, decimalCollation)
	defer libc.Xfree(db.tls, name)
	code = max(code, lib.Xsqlite3_create_collation(db.tls, db.handle, name, lib.SQLITE_UTF8, 0, cFunction(collate)))
	for i, f := range functions {
		name := cString(db.tls, f.name)
		code = max(code, lib.Xsqlite3_create_function(db.tls, db.handle, name, f.arity,
			lib.SQLITE_UTF8|lib.SQLITE_DETERMINISTIC, uintptr(i), cFunction(callFunction), 0, 0))
		libc.Xfree(db.tls, name)
	}
	return code
}

func (db *database) close() {
	db.forgetStatements()
	lib.Xsqlite3_close_v2(db.tls, db.handle)
	libc.Xfree(db.tls, db.cancelled)
	db.tls.Close()
}

// forgetStatements may be called only while none is running.
func (db *database) forgetStatements() {
	for _, statement := range db.statements {
		lib.Xsqlite3_finalize(db.tls, statement)
	}
	clear(db.statements)
}

func (db *database) failure(code int32) error {
	return &engineError{code & 0xff, lib.Xsqlite3_extended_errcode(db.tls, db.handle), libc.GoString(lib.Xsqlite3_errmsg(db.tls, db.handle))}
}

// watch makes the end of ctx interrupt the database, until stop is called. If stop is false, the
// interruption may still be on its way, and the database is good only for closing.
func (db *database) watch(ctx context.Context) (stop func() bool) {
	if ctx.Done() == nil {
		return func() bool { return true }
	}
	done := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		libc.AtomicStoreNInt32(db.cancelled, 1, 0)
		close(done)
	})
	return func() bool {
		if unwatch() {
			return true
		}
		<-done
		return false
	}
}

func isCancelled(_ *libc.TLS, flag uintptr) int32 { return libc.AtomicLoadNInt32(flag, 0) }

func waitForLock(tls *libc.TLS, flag uintptr, tries int32) int32 {
	if isCancelled(tls, flag) != 0 || time.Duration(tries)*busyPause >= busyTimeout {
		return 0
	}
	time.Sleep(busyPause)
	return 1
}

// row is the current row of a statement.
type row struct {
	tls       *libc.TLS
	statement uintptr
}

func (r row) cell(column int) cell {
	return cell{r.tls, lib.Xsqlite3_column_value(r.tls, r.statement, int32(column))}
}

// each runs a statement and visits its rows. A visit may run other statements, in the same transaction.
func (db *database) each(sql string, params []driver.Value, visit func(row) error) error {
	statement, err := db.prepare(sql)
	if err != nil {
		return err
	}
	defer lib.Xsqlite3_clear_bindings(db.tls, statement)
	defer lib.Xsqlite3_reset(db.tls, statement)
	for i, param := range params {
		if code := db.bind(statement, int32(i+1), param); code != lib.SQLITE_OK {
			return db.failure(code)
		}
	}
	for {
		switch code := lib.Xsqlite3_step(db.tls, statement); code {
		case lib.SQLITE_ROW:
			if err := visit(row{db.tls, statement}); err != nil {
				return err
			}
		case lib.SQLITE_DONE:
			return nil
		default:
			return db.failure(code)
		}
	}
}

func (db *database) prepare(sql string) (uintptr, error) {
	if statement, ok := db.statements[sql]; ok {
		return statement, nil
	}
	text := cString(db.tls, sql)
	defer libc.Xfree(db.tls, text)
	var code int32
	statement := db.result(func(out uintptr) { code = lib.Xsqlite3_prepare_v2(db.tls, db.handle, text, -1, out, 0) })
	if code != lib.SQLITE_OK {
		return 0, db.failure(code)
	}
	db.statements[sql] = statement
	return statement, nil
}

func (db *database) bind(statement uintptr, index int32, value driver.Value) int32 {
	switch value := value.(type) {
	case int64:
		return lib.Xsqlite3_bind_int64(db.tls, statement, index, value)
	case float64:
		return lib.Xsqlite3_bind_double(db.tls, statement, index, value)
	case string:
		return lib.Xsqlite3_bind_text(db.tls, statement, index, cString(db.tls, value), int32(len(value)), cFunction(libc.Xfree))
	case []byte:
		return lib.Xsqlite3_bind_blob(db.tls, statement, index, cString(db.tls, value), int32(len(value)), cFunction(libc.Xfree))
	}
	return lib.Xsqlite3_bind_null(db.tls, statement, index)
}

// changes counts the rows that the last statement changed, apart from those of its triggers.
func (db *database) changes() int64 { return lib.Xsqlite3_changes64(db.tls, db.handle) }

// collation is that of a table's column, or "" for a view's.
func (db *database) collation(table, column string) string {
	tableName, columnName := cString(db.tls, table), cString(db.tls, column)
	defer libc.Xfree(db.tls, tableName)
	defer libc.Xfree(db.tls, columnName)
	return libc.GoString(db.result(func(out uintptr) {
		lib.Xsqlite3_table_column_metadata(db.tls, db.handle, 0, tableName, columnName, 0, out, 0, 0, 0)
	}))
}

// result is the pointer that a call writes to its out parameter.
func (db *database) result(call func(out uintptr)) uintptr {
	out := db.tls.Alloc(pointerSize)
	defer db.tls.Free(pointerSize)
	clear(libc.GoBytes(out, pointerSize))
	call(out)
	return pointerAt(out)
}

// cell is a value that SQLite holds. It and its bytes are valid until the statement moves on.
type cell struct {
	tls   *libc.TLS
	value uintptr
}

// class is one of SQLite's five storage classes.
type class int32

const (
	classInteger class = lib.SQLITE_INTEGER
	classReal    class = lib.SQLITE_FLOAT
	classText    class = lib.SQLITE_TEXT
	classBlob    class = lib.SQLITE_BLOB
	classNull    class = lib.SQLITE_NULL
)

func (c cell) class() class { return class(lib.Xsqlite3_value_type(c.tls, c.value)) }

func (c cell) integer() int64 { return lib.Xsqlite3_value_int64(c.tls, c.value) }

func (c cell) real() float64 { return lib.Xsqlite3_value_double(c.tls, c.value) }

func (c cell) text() []byte { return c.bytesAt(lib.Xsqlite3_value_text(c.tls, c.value)) }

func (c cell) blob() []byte { return c.bytesAt(lib.Xsqlite3_value_blob(c.tls, c.value)) }

func (c cell) bytesAt(start uintptr) []byte {
	if size := lib.Xsqlite3_value_bytes(c.tls, c.value); size > 0 {
		return libc.GoBytes(start, int(size))
	}
	return []byte{}
}

func callFunction(tls *libc.TLS, call uintptr, count int32, values uintptr) {
	var args arguments
	for i := range int(count) {
		args[i] = (cell{tls, pointerAt(values + uintptr(i*pointerSize))})
		if args[i].class() == classNull {
			return
		}
	}
	result, err := functions[lib.Xsqlite3_user_data(tls, call)].apply(args)
	if err != nil {
		message := cString(tls, err.Error())
		lib.Xsqlite3_result_error(tls, call, message, -1)
		libc.Xfree(tls, message)
	}
	switch result := result.(type) {
	case int64:
		lib.Xsqlite3_result_int64(tls, call, result)
	case float64:
		lib.Xsqlite3_result_double(tls, call, result)
	case string:
		lib.Xsqlite3_result_text(tls, call, cString(tls, result), int32(len(result)), cFunction(libc.Xfree))
	case []byte:
		lib.Xsqlite3_result_blob(tls, call, cString(tls, result), int32(len(result)), cFunction(libc.Xfree))
	}
}

func collate(_ *libc.TLS, _ uintptr, sizeA int32, a uintptr, sizeB int32, b uintptr) int32 {
	return int32(collateDecimals(libc.GoBytes(a, int(sizeA)), libc.GoBytes(b, int(sizeB))))
}

// cString copies text to memory that libc.Xfree releases.
func cString[T string | []byte](tls *libc.TLS, text T) uintptr {
	start := libc.Xmalloc(tls, types.Size_t(len(text)+1))
	if start == 0 {
		panic("sqlite: out of memory")
	}
	memory := libc.GoBytes(start, len(text)+1)
	memory[copy(memory, text)] = 0
	return start
}

func pointerAt(address uintptr) uintptr {
	if pointerSize == 4 {
		return uintptr(binary.NativeEndian.Uint32(libc.GoBytes(address, pointerSize)))
	}
	return uintptr(binary.NativeEndian.Uint64(libc.GoBytes(address, pointerSize)))
}

// cFunction is the form in which the translated C takes a top-level function.
func cFunction[T any](f T) uintptr { return *(*uintptr)(unsafe.Pointer(&f)) }
