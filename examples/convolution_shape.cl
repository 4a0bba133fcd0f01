// What the tuned kernel and the reference share. The image has a border of RADIUS on every side, so
// neither needs a test for its edge.
#define SIDE 1024
#define RADIUS 3
#define TAPS (2 * RADIUS + 1)
#define PITCH (SIDE + 2 * RADIUS)
