# A front for CMake. `make` builds; the other goals first install the packages that they lack.
PRESET = default
PREFIX = /usr/local
JOBS := $(shell nproc)

.PHONY: all product run test bench lint install package clean configure
.NOTPARALLEL:

all: configure
	@cmake --build build -j $(JOBS)

product: configure
	@cmake --build build -j $(JOBS) --target product

configure:
	@scripts/install-packages --list use build
	@cmake --preset $(PRESET) --log-level=WARNING >/dev/null

run: packages-use+build product
	build/bin/heddle run examples/mandelbrot.cu

test: packages-use+build+test+bench all
	ctest --preset default -j $(JOBS)

bench: packages-use+build+bench all
	@cmake --build build --target bench

lint: packages-use+build+bench+lint all
	scripts/lint build

install: packages-use+build product
	cmake --install build --prefix $(PREFIX)

package: packages-use+build+test product
	cd build && cpack

clean:
	rm -rf build

packages-%:
	@scripts/install-packages $(subst +, ,$*)
	@scripts/install-cccl build/lib/heddle/include/cccl
