# An ordinary Makefile. Build with: make FC="offlift wrap flang-22"
FC = flang-22
FFLAGS = -O3 -fopenmp --offload-arch=gfx90a
VPATH = ../src

app: sizes.o mixing.o main.o
	$(FC) $(FFLAGS) $(LDFLAGS) $^ -o $@

%.o: %.f90
	$(FC) $(FFLAGS) -c $<

mixing.o: sizes.o
main.o: mixing.o
