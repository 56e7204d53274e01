package demo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/cli/demo"
)

func TestADemoIsReusedWithItsChanges(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "what? 100% #1")
	for _, want := range []string{"", "no such column"} {
		if err := demo.Write(t.Context(), folder); err != nil {
			t.Fatal(err)
		}
		check(t, demo.Alter(t.Context(), folder, demo.Receptors, demo.DropColumn), want)
	}
}

func TestAlterIsAllOrNothing(t *testing.T) {
	folder := t.TempDir()
	check(t, demo.Alter(t.Context(), folder, demo.Receptors, demo.DropColumn), "holds no demo")
	check(t, demo.Write(t.Context(), folder), "")
	check(t, demo.Alter(t.Context(), folder, "../other", demo.DropColumn), "cells, pharm, survey")
	check(t, demo.Alter(t.Context(), folder, demo.Receptors, demo.DropColumn+"; DROP TABLE absent"), "pharm.db is unchanged")
	check(t, demo.Alter(t.Context(), folder, demo.Receptors, demo.DropColumn), "")
}

func TestAUsersFilesAreNotOverwritten(t *testing.T) {
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "qis.yaml"), []byte("sources: {}"), 0o600), "")
	check(t, demo.Write(t.Context(), folder), "already holds a qis.yaml")
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		t.Errorf("the folder now holds %v", files)
	}
}

func check(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Fatalf("error %v, want %q", err, want)
	}
}
