/* Ten workers on a token ring: 1,180,980 reachable states. `spin -DLIVENESS` adds the claim.
 *
 * A worker is one process, not one for each event. That is a weaker fairness, which suffices here
 * and spares SPIN copies of the state space.
 */

#define N 10
#define WAITING 2
#define READING 3

byte phase[N];
byte token;

#ifdef LIVENESS
ltl served { [] (phase[0] == WAITING -> <> (phase[0] == READING)) }
#endif

#define HOLDS_TOKEN (token == _pid)
#define RULE assert(HOLDS_TOKEN || phase[_pid] <= WAITING)

active [N] proctype worker() {
  do
  :: d_step { (phase[_pid] != WAITING || HOLDS_TOKEN) && phase[_pid] < 5 -> phase[_pid]++; RULE }
  :: d_step { phase[_pid] == 5 -> phase[_pid] = 0; token = (_pid + 1) % N; RULE }
  :: d_step { HOLDS_TOKEN && phase[_pid] < WAITING -> token = (_pid + 1) % N; RULE }
  od
}
