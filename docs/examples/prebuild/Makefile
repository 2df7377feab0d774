# Rewrites ../src into generated/, and compiles that. Build with: make
FC = flang-22
FFLAGS = -O3 -fopenmp --offload-arch=gfx90a

app: sizes.o mixing.o main.o
	$(FC) $(FFLAGS) $(LDFLAGS) $^ $$(offlift flags) -o $@

%.o: generated/%.f90
	$(FC) $(FFLAGS) -c $<

mixing.o: sizes.o
main.o: mixing.o

# Make brings an included file up to date before all else. offlift touches only the outputs that
# change, so only those are compiled again.
generated/offlift.d: $(wildcard ../src/*.f90)
	offlift rewrite ../src -o generated --depfile $@ --depfile-target $@

include generated/offlift.d
