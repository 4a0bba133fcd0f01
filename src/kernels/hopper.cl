// Hopper's pipelines. In a work-group, one producer has the bulk copy engine fill a ring of stages in
// local memory, and teams of four warps consume them. Local addresses are 32-bit numbers.
//   TEAMS     consuming teams; the producer is one work-item of one more
//   STAGES    stages in the ring
//   RESIDENT  work-groups that share a compute unit's registers
//
// The compiler refuses Hopper's own instructions in source. They stand in PTX comments that begin with
// HOPPER_ONLY, and src/probe/hopper_ptx.c uncovers them in the compiled program.

#define HOPPER_ONLY "//sm_90a "
#define TEAM_ITEMS 128
#define CONSUMER_WARPS (4 * TEAMS)
#define PIPELINE_ITEMS (TEAM_ITEMS * (TEAMS + 1))

#define AT_MOST(a, b) ((a) < (b) ? (a) : (b))
#define ENTRY_REGISTERS AT_MOST(168, 512 / (RESIDENT * (TEAMS + 1)) / 8 * 8)
#define PRODUCER_REGISTERS 32
#define CONSUMER_REGISTERS AT_MOST(240, (ENTRY_REGISTERS * (TEAMS + 1) - PRODUCER_REGISTERS) / TEAMS / 8 * 8)

// Gives the address of a kernel's local memory. Source cannot declare more than 48 KiB, but PTX can.
#define RESERVE_LOCAL(bytes) \
    ({ \
        uint address; \
        asm volatile("mov.u32 %0, 0;\n" HOPPER_ONLY ".shared .align 1024 .b8 reserved[%1]; mov.u32 %0, reserved;\n" \
                     : "=r"(address) : "n"(bytes)); \
        address; \
    })

// The first lane's value. The compiler then knows that all lanes agree, and uses the warp's uniform registers.
INLINE uint from_first_lane(uint value) {
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
    return value;
}

INLINE uint own_warp(void) { return from_first_lane(get_local_id(0) / 32); }
INLINE uint own_lane(void) { return get_local_id(0) % 32; }
INLINE void join_lanes(void) { asm volatile("bar.warp.sync -1;" ::: "memory"); }

// True in one lane of the warp. Unlike a test of the lane's number, it lets the assembler start each copy without a loop.
INLINE bool is_elected(void) {
    uint elected;
    asm volatile("{.reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p;}" : "=r"(elected));
    return elected;
}

// The producer's team hands its registers over, which works only if their number at entry is fixed.
INLINE void become_producer(void) {
    asm volatile("//sm_90a_entry .maxnreg %0\n" ::"n"(ENTRY_REGISTERS));
    asm volatile(HOPPER_ONLY "setmaxnreg.dec.sync.aligned.u32 %0;\n" ::"n"(PRODUCER_REGISTERS));
}

INLINE void become_consumer(void) {
    asm volatile(HOPPER_ONLY "setmaxnreg.inc.sync.aligned.u32 %0;\n" ::"n"(CONSUMER_REGISTERS));
}

// Orders ordinary accesses of local memory before those of the copy engine and the tensor cores.
INLINE void publish_local(void) { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// One side's place in a ring. Each stage has two barriers: one says that it is full, and one that every
// consuming warp has finished with it. A barrier's phase flips with each lap.
struct ring {
    uint barriers, stages;
    uint stage, phase;
};

#define RING_BYTES(stages) (16 * (stages))

INLINE struct ring ring_at(uint barriers, uint stages) {
    const struct ring ring = {barriers, stages, 0, 0};
    return ring;
}

INLINE uint full_barrier(struct ring ring) { return ring.barriers + ring.stage * 16; }
INLINE uint empty_barrier(struct ring ring) { return full_barrier(ring) + 8; }

INLINE struct ring next_stage(struct ring ring) {
    const bool laps = ring.stage == ring.stages - 1;
    ring.stage = laps ? 0 : ring.stage + 1;
    ring.phase ^= laps;
    return ring;
}

// One work-item does this, ahead of a barrier of the work-group.
INLINE void open_ring(struct ring ring) {
    for (ring.stage = 0; ring.stage < ring.stages; ring.stage++) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(full_barrier(ring)) : "memory");
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(empty_barrier(ring)), "n"(CONSUMER_WARPS) : "memory");
    }
    publish_local();
}

INLINE void await_phase(uint barrier, uint phase) {
    uint passed;
    do
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
                     : "=r"(passed) : "r"(barrier), "r"(phase) : "memory");
    while (!passed);
}

INLINE void await_full(struct ring ring) { await_phase(full_barrier(ring), ring.phase); }

// It waits for the lap before, so on the first lap it returns at once.
INLINE void await_empty(struct ring ring) { await_phase(empty_barrier(ring), ring.phase ^ 1); }

// The stage counts as full once copies have brought so many bytes.
INLINE void expect_bytes(struct ring ring, uint bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full_barrier(ring)), "r"(bytes) : "memory");
}

// The whole warp must have finished reading the stage.
INLINE void release_stage(struct ring ring) {
    if (own_lane() == 0)
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(empty_barrier(ring)) : "memory");
}

#ifdef PRECISION_fp16
// wgmma, by which a team adds a 64 x 16 block times a 16 x TILE_N block to its sums. Of each 8 columns,
// lane l of warp w holds columns 2 (l % 4) and the next: first in row 16 w + l / 4, then 8 rows further.
#define BLOCK_SUMS (TILE_N / 2)

#define SUM_NAMES_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define SUM_NAMES_64 SUM_NAMES_32 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define SUM_NAMES_96 SUM_NAMES_64 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define SUM_NAMES_128 SUM_NAMES_96 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define SUM_NAMES_192 SUM_NAMES_128 \
    ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
    ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define SUM_NAMES_256 SUM_NAMES_192 \
    ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
    ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define SUM_OPERANDS_32(s) SUMS_16(s, 0)
#define SUM_OPERANDS_64(s) SUM_OPERANDS_32(s), SUMS_16(s, 16)
#define SUM_OPERANDS_96(s) SUM_OPERANDS_64(s), SUMS_16(s, 32)
#define SUM_OPERANDS_128(s) SUM_OPERANDS_96(s), SUMS_16(s, 48)
#define SUM_OPERANDS_192(s) SUM_OPERANDS_128(s), SUMS_16(s, 64), SUMS_16(s, 80)
#define SUM_OPERANDS_256(s) SUM_OPERANDS_192(s), SUMS_16(s, 96), SUMS_16(s, 112)
#define SUM_OPERANDS(width, s) JOIN(SUM_OPERANDS_, width)(s)

// Tells wgmma where a block lies. The strides separate its pieces of 8 rows, and their meaning is PTX's.
INLINE ulong block_descriptor(uint address, uint leading_stride, uint stride, bool swizzled) {
    const uint low = address % (1 << 18) / 16 | leading_stride / 16 << 16;
    const uint high = stride / 16 | (swizzled ? 1 << 30 : 0);
    return (ulong)high << 32 | low;
}

// The same layout, so many bytes further on.
INLINE ulong descriptor_after(ulong descriptor, uint bytes) {
    return (descriptor & 0xffffffff00000000) | ((uint)descriptor + bytes / 16);
}

// An operand is transposed if its lines, rather than its steps of k, are neighbours.
#define MULTIPLY_COLUMNS(width, sums, a_block, b_block, a_transposed, b_transposed) \
    asm volatile(HOPPER_ONLY "wgmma.mma_async.sync.aligned.m64n%[columns]k16.f32.f16.f16 {" JOIN(SUM_NAMES_, width) \
                             "}, %[a], %[b], 1, 1, 1, %[ta], %[tb];\n" \
                 : SUM_OPERANDS(width, sums) \
                 : [a] "l"(a_block), [b] "l"(b_block), [ta] "n"(a_transposed), [tb] "n"(b_transposed), [columns] "n"(width))
#define MULTIPLY_BLOCKS(sums, a_block, b_block, a_transposed, b_transposed) \
    MULTIPLY_COLUMNS(TILE_N, sums, a_block, b_block, a_transposed, b_transposed)

// Multiplications run in the background, in the batches that these two enclose.
INLINE void begin_products(void) { asm volatile(HOPPER_ONLY "wgmma.fence.sync.aligned;\n" ::: "memory"); }
INLINE void commit_products(void) { asm volatile(HOPPER_ONLY "wgmma.commit_group.sync.aligned;\n" ::: "memory"); }
#define AWAIT_PRODUCTS(pending) asm volatile(HOPPER_ONLY "wgmma.wait_group.sync.aligned %0;\n" ::"n"(pending) : "memory")

// Keeps the compiler from moving any use of the sums across this point.
#define PIN_COLUMNS(width, sums) asm volatile("" : SUM_OPERANDS(width, sums)::"memory")
INLINE void pin_sums(float *sums) { PIN_COLUMNS(TILE_N, sums); }
#endif
