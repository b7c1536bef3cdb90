# build, demo and test first install what is missing (see launch/setup). CMAKE_FLAGS go to CMake.
VENV := $(shell launch/setup --print-venv)

.PHONY: build demo reference test

build:
	launch/setup
	cmake --preset release -DLOCUSFIT_TESTS=OFF $(CMAKE_FLAGS)
	cmake --build build

demo: build
	launch/demo build/bin/locusfit build/demo

reference:
	cmake --build build --target locusfit
	build/bin/locusfit --reference >docs/reference.md

test:
	launch/setup --tests
	cmake --preset release -DLOCUSFIT_TESTS=ON $(CMAKE_FLAGS)
	cmake --build build
	ctest --test-dir build --output-on-failure --parallel 2
	"$(VENV)/bin/pytest" -q -rs
