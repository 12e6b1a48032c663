"""Every threshold, batch size and cost of work, with its unit and its reason.

Work is counted and never timed, in units of roughly a nanosecond, so a choice made on it is the same on every run.
Only the limits at the end decide whether there is an answer; no tunable decides what it is. Tests lower them so that
small inputs take the paths of large ones, and the ablations switch methods off with them.
"""

from collections.abc import Iterator
from contextlib import contextmanager


class Tunables:
    """The class holds the usual values, and an instance its changes."""

    # The clock and the terminal
    report_seconds: float = 0.2  # seconds between two reports of progress
    quiet_seconds: float = 0.5  # seconds; a shorter run shows no bar

    # Reading
    arrow_bytes: int = 500_000  # bytes; below this, importing Arrow costs more than it saves
    arrow_rows: int = 300  # rows; below this, so does Arrow's work for each column
    parsed_bytes: int = 1 << 15  # bytes of sets parsed at once, to stay in the cache
    split_cells: int = 1 << 18  # cells that are split from their records at once
    split_bytes: int = 1 << 20  # bytes of text that are split at once
    binned_cells: int = 1 << 16  # cells whose cuts are sought together, to stay in the cache
    written_cells: int = 1 << 18  # cells of a reduced table that are written at once

    # Splitting rows, and testing sets on them
    kernel_rows: int = 30_000  # rows; fewer are split in less time than it takes to link a kernel
    many_wild_rows: int = 2000  # rows; from here on, groups with no missing cell are split apart from the others
    pair_cells: int = 1 << 22  # cells compared at once, which bounds the memory
    few_pairs: int = 2048  # pairs; so few are compared outright, which settles a whole run of candidates
    sampled_pairs: int = 2048  # pairs drawn at once from the groups that a candidate leaves
    clauses_a_failure: int = 128  # clauses kept from one failed test; more are mostly absorbed
    shortening_rows: int = 75_000  # rows; from here on a test is dear enough to make its clauses worth shortening
    wide_words: int = 8  # words; from here on, copying clauses costs more than comparing them
    outline_words: int = 3  # words of a wide clause that are enough to show that few absorb others
    copied_words: int = 1 << 21  # words of clauses copied between two looks at the clock
    pairs_a_search: int = 16  # pairs; comparing so many costs about as much as one row's search
    unsplit_rivals: int = 20_000  # pairs a row; with fewer, a search of the bitmaps costs less than a split
    proposed_pairs: int = 1 << 16  # pairs that a search hands over at once
    bitmap_bytes: int = 1 << 28  # bytes of the buckets' sets of rows; a larger table has fewer buckets
    bitmap_attribute_work: int = 300_000  # work to lay out one attribute for them
    bitmap_cell_work: int = 60  # and for each of its cells
    bitmap_call_work: int = 80_000  # work to call their kernel
    bitmap_queries: int = 4096  # rows that search them in one batch
    tree_search_work: int = 1000  # work that a row's search of a tree is taken to cost, until one is tried
    boxed_attributes: int = 64  # attributes in a tree; more would shut out little, and cost memory
    boxing_work: int = 2_000_000  # work of building any tree
    boxed_cell_work: int = 30  # work for each of its rows and axes
    boxed_queries: int = 1024  # rows that search it in one batch
    boxed_slice_work: int = 100_000_000  # work of one call of the kernel, so that Ctrl-C is answered
    searched_labels: int = 64  # decisions; with more, listing all alike pairs beats a search for each
    summed_cells: int = 1 << 18  # candidates times pairs in one product of matrices, to stay in the cache
    sifting_rounds: int = 32  # rounds of closest pairs that answer for others; later ones remove few
    sifted_share: float = 0.1  # share of a batch's pairs that a round must remove, for another to follow
    radius_learning_work: int = 30_000_000_000  # work of learning every clause of a radius, before streaming takes over
    screened_attributes: int = 256  # attributes; a wider table's clauses are too long to screen its pairs with
    screening_clauses: int = 128  # clauses that a block of pairs meets before any pair's own is worked out
    radius_sifting_work: int = 10_000_000_000  # work of going through all pairs for those that the search needs
    knapsack_attributes: int = 2048  # attributes in that search, whose stack grows with their square
    doubtful_set_work: int = 500_000  # work to settle, in fractions, a set that floats leave in doubt
    screen_steps: int = 1 << 19  # steps of the scan, after which new clauses are worth absorbing for a better screen
    patient_work: int = 2_000_000_000  # work of a scan, above which a listing starts with learned reducts
    finest_grid: int = 10_000  # steps to a range, up to which floats settle even a pair that lies at the very radius
    printed_names_a_second: int = 10_000_000  # names a second that `info` turns into text or JSON

    # The pair scan and absorption
    small_scan_cells: int = 25_000_000  # cells; NumPy compares these in the time it takes to link a kernel
    absorption_work: int = 2000  # work a pair, where hardly any clause absorbs another
    scan_buffer_words: int = 1 << 24  # words of new clauses held between two absorptions
    first_scan_pairs: int = 1 << 12  # pairs in a first slice, while the index still lets most through
    scan_slice_words: int = 1 << 23  # words that one slice may fill
    scan_slice_seconds: float = 0.05  # seconds a slice, so that Ctrl-C is answered
    numpy_absorption_work: int = 1_000_000  # comparisons of words; so many clauses send the search to a kernel anyway
    shortest_clauses: int = 32  # clauses tried before the index, since the shortest absorb most
    few_sets: int = 128  # sets; sizes with fewer are sifted together
    sifted_sets: int = 1 << 13  # sets in one call of the kernel
    tier_blocks: int = 16  # blocks; a smaller tier is laid out again with the next clauses, and not padded

    # Learning
    linking_work: int = 100_000_000  # work that a kernel costs before it starts
    first_reduct_work: int = 1_000_000_000  # extra work for a first reduct, so that a stopped `minimum` has one
    first_candidates: int = 32  # candidates in the first round, when most fail
    most_candidates: int = 1 << 14  # candidates in a round, once most pass
    learned_words: int = 1 << 22  # words of confirmed reducts, past which learning gives up
    seed_pairs: int = 512  # pairs whose clauses learning starts from
    welcome_work: int = 20_000_000  # work of a round, within which it tests on though it has enough reducts
    spare_candidates: int = 1024  # candidates beyond those wanted; a round costs about as much as testing them
    # clauses; with more, a minimum learns within one search, and not by starting it again
    sweeping_clauses: int = 20_000
    learning_patience_work: int = 100_000_000  # work after which a search of the known clauses tries the best it has
    patience_growth: int = 8  # times as much for the next search, if this one must be finished after all
    round_work: int = 500_000  # work of Python in one round
    candidate_work: int = 300  # work to keep track of one word of a candidate

    # Decomposition
    few_attributes: int = 12  # attributes; so few have too few reducts to repay a split into components
    twin_sample: int = 16  # clauses an attribute that are looked at first, to rule out twins
    plain_sets: int = 64  # clauses and reducts of a component that plain Python solves before an engine has started
    trial_clauses: int = 100  # clauses, above which `auto` does not try `sat`
    trial_literals: int = 2000  # literals, likewise
    trial_work: int = 30_000_000  # work of a named engine's try at listing a component outright
    factor_sets: int = 1 << 15  # reducts; a component with more is never held in memory
    inner_sets: int = 1 << 12  # reducts in the product of components that joins every batch
    factors_a_task: int = 2048  # other components that one task chooses from, so that it ends in good time
    batch_words: int = 1 << 17  # words to a batch of reducts, which then stays in the cache

    # The search
    stack_words: int = 1 << 22  # words; a search that needs a deeper stack starts again from its cubes
    frontier_foresight: int = 64  # turns looked ahead; it also keeps one turn short for the clock
    stack_levels: int = 512  # levels; a deeper search starts again from its cubes
    sat_trial_work: int = 2_000_000  # work of `auto`'s try with `sat`; a job that needs more is quicker searched
    frontier_width: int = 24  # bits that tell the states at one attribute apart; more make too many
    frontier_literals: int = 16  # literals an attribute; denser clauses have no narrow order
    frontier_state_work: int = 6000  # work to carry one state past an attribute
    frontier_most_work: int = 20_000_000_000  # work of all states together, which also bounds the memory
    frontier_least_work: int = 2_000_000  # work; a search that is likely to take less is not worth sparing
    # allowed attributes of a cube of short clauses, above which it is split before an engine sees it
    peeled_attributes: int = 128
    peeled_size: int = 5  # attributes of a clause, on average; longer ones are never dense enough to peel alone
    peeled_clauses: int = 1000  # clauses; fewer are copied as quickly as they are linked
    peeled_tips: int = 10  # clauses to a link, from which peeling alone beats the search
    peeled_width: int = 8192  # attributes, from which the search is no faster on small cubes, and doubles the memory
    pivot_links: int = 64  # links looked at to choose a pivot; a better one seldom repays more
    sat_child_work: int = 150  # work to carry a clause into a child cube in Python
    swept_clauses: int = 4  # open clauses of a level in half words whose subtree is always searched breadth first
    swept_long_clauses: int = 120  # so many more if its shortest has all the candidates, and fewer in proportion
    sat_seed_models: int = 8  # reducts from the solver whose neighbours are then found together
    sat_swapping_reducts: int = 300  # estimated reducts of a cube, from which a kernel finds its models' neighbours

    # The sat engine
    sat_cube_blocks: int = 6000  # blocking clauses for one solver, which slows as they pile up; then its cube is split
    sat_cube_reducts: int = 1 << 15  # reducts, likewise
    sat_cube_words: int = 1 << 20  # words of reducts, likewise
    sat_cube_work: int = 200_000_000  # work, likewise
    sat_cube_pieces: int = 4  # pieces of such a cube, at least
    sat_branching_clauses: int = 500  # clauses that are enough to choose the attribute that splits a cube
    sat_probes: int = 8  # random paths behind an estimate of a cube's reducts
    sat_piece_probes: int = 2  # the same for a piece of a cube that was split
    sat_sampled_reducts: int = 128  # reducts by which the pieces are sized
    sat_swapping_work: int = 100_000  # work to call the kernel for neighbours
    sat_call_conflicts: int = 1000  # conflicts in one call, past which a cube is split
    sat_cube_clauses: int = 1000  # clauses; a cube with more is split at once, since each model must meet them all
    sat_cube_literals: int = 200_000  # literals, likewise
    sat_model_work: int = 8000  # work to find, check and block a model
    sat_clause_work: int = 1500  # work to hand a solver a clause

    # The search over partitions
    level_entries: int = 1 << 24  # entries of all of one thread's partitions; deeper nodes share the last

    # The minimum
    reduced_degree: int = 12  # literals a clause and an attribute; with more, the rules that shrink them seldom apply
    reduced_literals: int = 300_000  # literals; Python would take too long over more
    component_work: int = 200_000_000  # work that each component gets before any is worked on to the end
    deep_reduct: int = 12  # attributes; a larger optimum is beyond most searches
    crowded_clauses: int = 32  # clauses an attribute, from which a short reduct is quicker searched than bounded
    narrow_clauses: int = 10  # likewise for a smallest one of any length, where the attributes fit one word
    shallow_nodes: int = 100_000_000  # nodes of the search, at a guess; so few are quicker visited than bounded
    domination_words: int = 1 << 20  # words of clauses; with more, seeking dominated attributes outlasts what it saves
    first_turn_work: int = 20_000_000  # work of a method's head start
    search_first_work: int = 100_000_000  # work of the search before the others join it, which must first be linked
    late_work: int = 200_000_000  # work of the branching before the search joins it
    leader_share: int = 4  # times the favourite's work, to a solver that is on course to finish first
    walking_share: int = 8  # the local search gets this part of the favourite's work
    trailing_share: int = 32  # and a method that is behind gets this part
    near_attributes: int = 8  # attributes of average cost between the bounds; the favourite soon closes such a gap
    solver_trial_work: int = 1_000_000  # work after which a solver's pace is judged
    strand_work: int = 20_000_000  # work of one strand of a search in one turn
    strands: int = 16  # strands; fixed, so that the answer does not depend on the number of jobs
    shortest_turn_work: int = 300_000  # work of a first turn of the branching, and of the local search
    turn_literal_work: int = 20  # and more for each literal of the clauses
    relaxed_literals: int = 10_000  # literals that those two are given at first
    relaxed_clauses: int = 32  # clauses for each attribute of a good set, if that is more
    relaxed_growth: int = 4  # the clauses grow by this part when a set misses others
    relaxed_share: int = 3  # clauses are held back only if the first are at most this part of all
    listed_literals: int = 1 << 23  # literals, past which they stop growing
    tableau_cells: int = 1 << 25  # cells of all the branching's tableaus
    rows_an_attribute: int = 4  # rows of the first one, at a guess, for each attribute of a good set
    branching_levels: int = 256  # levels; a deeper tree would never be finished
    cuts_an_attribute: int = 32  # cuts that a path of that tree has room for
    cut_literals: int = 32  # literals of one, on average
    cut_fractions: int = 4096  # fractional attributes in the elimination that finds cuts
    clique_attributes: int = 8192  # attributes; with more, their matrix of neighbours is too large
    maxsat_first_clauses: int = 300  # clauses; MaxSAT goes first on so few, so a small job needs no kernel
    maxsat_first_attributes: int = 64  # attributes, likewise
    maxsat_first_work: int = 10_000_000  # work of that head start
    maxsat_first_literals: int = 50_000  # literals given to MaxSAT at first; the shortest clauses often do
    maxsat_slice_conflicts: int = 100  # conflicts between two looks at the clock
    maxsat_slice_propagations: int = 200_000  # propagations, likewise
    highs_turn_work: int = 700_000  # work between two of HiGHS's callbacks, on average
    highs_literal_work: int = 60  # and more for each literal of the clauses
    highs_root_turns: int = 10  # times as much at the root, where it seeks cuts
    highs_literals: int = 1_000_000  # literals; with more, HiGHS takes too much memory and is too slow to answer Ctrl-C
    highs_wait_work: int = 400_000_000  # work of the favourite before HiGHS is loaded, which costs a quarter of that

    # Tasks and checkpoints
    task_work: int = 20_000_000  # work a task: long enough to repay handing it out, short enough for Ctrl-C
    listing_task: int = 4  # times as long for a listing on threads, whose leftovers are cut more finely
    growing_tasks: int = 2  # tasks a thread, after which such tasks are one step longer
    entering_work: int = 200  # work a word of clauses that a task should at least get, since it enters its cubes anew
    longest_task_work: int = 200_000_000  # work a task, however many clauses there are
    first_gauge_seconds: float = 0.5  # seconds before and between the probes behind a progress bar
    gauge_seconds: float = 0.4  # seconds that such a probe may take
    closing_seconds: float = 0.3  # seconds after a stop for putting together what was found
    cluster_task: int = 16  # times as long on Dask, which spends milliseconds on each
    cluster_dispatch: int = 32  # workers that one client keeps busy with tasks of that length
    connect_seconds: int = 10  # seconds to wait for a Dask scheduler
    connect_tries: int = 5  # tries, since a handshake with a busy one can fail
    heartbeat_seconds: float = 0.1  # seconds between two looks at the clock while workers are busy
    queued_tasks: int = 2  # tasks a worker, so that none waits for the client
    task_cube_words: int = 1 << 16  # words of cubes that one task gets, since it copies those that it leaves
    leftover_parts: int = 4  # parts of what a task left over; finer ones seldom repay a task
    lookahead_batches: int = 3  # full tasks a worker that may wait before a task that starts
    held_batches: int = 8  # full tasks a worker in all, which bounds a listing's memory
    checkpoint_seconds: float = 1.0  # seconds between two saves, at least

    # Listings
    batch_bytes: int = 1 << 22  # bytes of output to a batch
    tuple_words: int = 1 << 13  # words turned into tuples at once
    plain_twin_sets: int = 1 << 11  # sets; Python puts their twins back in less time than it takes to link a kernel
    # words of reducts that a listing by size sorts in memory, to spare a search for each size
    sorted_words: int = 1 << 24
    sorting_work: int = 1_000_000_000  # work that it may spend on gathering them, all of it lost if they are too many
    preview_seconds: float = 2.0  # seconds that a notebook's look at a run may take
    spelling_kernel_sets: int = 1 << 11  # sets; fewer are spelled in less time than it takes to link a kernel
    members_an_octet: float = 1.2  # members for each octet of a set, from which it is spelled an octet at a time
    octet_table_bytes: int = 1 << 21  # bytes of the ready text of all octets' values
    export_batch_words: int = 1 << 16  # words of clauses spelled at once

    # Estimates
    probe_step_work: int = 100_000  # work of search in a stratum; about as much again goes to Python
    probing_work: int = 12_000_000_000  # work of all probes together, unless the estimate is precise sooner
    weighted_cells: int = 1 << 22  # cells of weighted reducts unpacked at once
    walk_level_work: int = 300_000  # work of NumPy's calls for one level of a walk
    walk_pick_work: int = 400  # work to pick one node
    walk_shared_work: int = 400_000  # work of a level; less does not repay a second thread
    least_probes: int = 12  # probes; the spread of fewer is no ground for an interval
    cheap_search_share: float = 0.15  # share of the probing work within which a search is simply finished
    probe_bands: int = 64  # strata a level, by the number of candidates
    written_bytes_a_second: int = 10**9  # bytes a second, spelled and written to a fast disk

    # The verifier and the baselines
    verdict_batch: int = 1024  # candidates judged together
    few_sides: int = 16  # sides; with more, one partner from each costs more than all pairs
    packing_pairs: int = 256  # pairs; fewer do not repay packing the table
    split_sample_rows: int = 48  # rows of each kind, by which a split is chosen
    split_candidates: int = 256  # inequalities that are considered for it
    few_unmet_reducts: int = 512  # reducts; so few are compared one by one
    kept_pair_lists: int = 8  # lists of alike pairs that are kept for later sets
    tally_sifting_sets: int = 8  # sets; fewer do not repay finding the rows that they all settle
    removable_run: int = 64  # attributes; fewer are asked about one by one
    remembered_clauses: int = 2048  # clauses tried before the table
    hashed_cells: int = 1 << 17  # sets times rows in one batch, to stay in the cache
    held_matrix_cells: int = 1 << 25  # pairs times attributes; holding so few beats walking them for each set
    pair_batch_words: int = 1 << 16  # words of clauses to a batch of pairs, to stay in the cache
    matrix_batch_cells: int = 1 << 17  # cells of the Boolean matrix at once
    rectangle_pairs: int = 1 << 16  # pairs whose clauses are worked out together, to stay in the cache
    tallied_clauses: int = 1 << 24  # possible clauses; so few each get a counter
    scan_vector_absorbers: int = 48  # shortest clauses that absorb during the scan
    scan_vector_pending_bytes: int = 1 << 22  # bytes of new clauses between two absorptions, at least
    held_square_words: int = 1 << 23  # words of all attributes' squares of alike rows; up to about 1,400 rows
    listed_pairs_a_row: int = 64  # rivals a row in the blocks; so few are compared, and not searched
    leaf_rows: int = 1024  # rows in a leaf of the search for neighbours, whose tables then stay in the cache
    leaf_visitors: int = 2048  # rows tried against a leaf at once, likewise
    few_leaf_pairs: int = 3000  # pairs left in a leaf; so few are compared, and no more tables are made
    pruned_share: float = 0.1  # share of the rows that an inequality must seem to stop, for it to be tried on all
    few_leaf_visitors: int = 128  # rows; fewer do not repay a leaf's table
    tallied_sets: int = 512  # sets in one matrix product, which grows with their number squared on a wide table
    remembered_quality_words: int = 1 << 20  # words of sets whose qualities are kept
    narrow_view_reducts: int = 2048  # reducts; integers of fewer bits are not worth narrowing
    dratify_work: int = 3_000_000  # steps of a proof times clauses; dratify takes about a second
    drat_trim_work: int = 1_000_000_000  # the same for drat-trim
    pooled_pairs: int = 1 << 21  # pairs that a search for neighbours may hold for several sets
    early_pairs: int = 4096  # pairs from the start of that search, on which the sets are tried before it goes on
    pooled_rows: int = 30_000  # rows; from here on a search for neighbours is dear enough to serve several sets

    # Rules
    rule_batch: int = 1 << 14  # rules to a batch
    cover_draws: int = 10_000  # drawn rules for a cover, where all are too many; one a row at least
    seeding_draws: int = 500  # drawn rules that give a first floor for the strongest
    open_rule_tasks: int = 16  # tasks that take turns; fixed, so that the order does not depend on the number of jobs
    tasks_a_class: int = 8  # tasks that share the search for one conclusion
    least_task_rows: int = 48  # rows; fewer do not repay setting up an engine
    least_task_draws: int = 500  # draws; fewer do not repay a task
    least_switches: int = 16  # rows posed as one problem; a word is added to make room for so many
    posed_clauses: int = 1 << 12  # clauses of rows posed together, since each row's cube passes over all of them
    growth_support: int = 2  # rows; from this least support on, growing certain rules beats each row's reducts
    growth_size: int = 2  # conditions; likewise up to this largest size
    growth_sets: int = 16  # sets of attributes a row that a largest size may leave, for the same
    growth_thresholds: int = 16  # values an attribute; under dominance, more make too many rules to grow
    remembered_tokens: int = 1 << 16  # spelled conditions and endings that are kept for the next batch
    joining_kernel_tokens: int = 1 << 13  # tokens; fewer are joined as fast in Python
    kept_goal_rows: int = 64  # rows; LEM2 counts the values of fewer again, in less time than it takes to keep them
    kept_goals: int = 256  # sets of rows whose counts it keeps
    vote_cells: int = 1 << 20  # rows times classes that are voted on at once
    cover_pool_words: int = 1 << 20  # words of new rules' rows, before those that others contain are dropped

    # Importance, stability and samples
    estimate_error: float = 0.01  # standard error, as a share of the estimate, at which probing stops
    most_walkers: int = 4096  # nodes that a walk keeps of each level; more would only make its probes fewer
    unabsorbed_work: int = 2_000_000_000  # work of absorption, from which an estimate probes all pairs' clauses instead
    unabsorbed_words: int = 1 << 23  # words of those clauses, at most
    sample_listing_work: int = 600_000_000  # work within which a sample is drawn from a whole listing
    diverse_turns: int = 12  # turns of the search for a shorter reduct, after which a diverse one is taken as it is
    importance_work: int = 8_000_000_000  # work of all orders, unless the head of the ranking settles sooner
    nearest_cells: int = 1 << 18  # cells of held-out rows that are compared at once
    importance_cell_work: int = 4_000_000  # work a cell, at most; in a tiny table chance outweighs more orders
    knotted_cells: int = 1 << 14  # counts times knots in one call of the kernel
    order_pair_cells: int = 1 << 16  # pairs times attributes in one order under a relation
    gain_term_work: int = 4  # work of one term of a gain
    order_work: int = 100_000  # work of NumPy's calls for one order
    keying_work: int = 10  # work a word of a reduct, to draw its key for a sample
    # orders; attributes that matter only together seldom meet, and until then their errors look small
    least_orders: int = 4096
    counting_smallest_seconds: float = 3.0  # seconds for finding and counting the smallest reducts

    # Approximate reducts
    group_sorting_work: int = 50  # work for each row and word in one test of a set on groups
    lookup_work: int = 3000  # work a word, to see whether what is known settles a set
    plain_node_work: int = 5000  # work of a node of the search in plain Python
    test_cube_work: int = 100_000  # work to set a solver up for a cube
    known_set_work: int = 100  # work to hand it a set whose verdict is known
    test_conflict_work: int = 5000  # work of one of its conflicts
    test_propagation_work: int = 40  # work of one of its propagations
    function_call_work: int = 500_000  # work of a user's function; dear, so that a slow one lets results through
    spot_checks: int = 16  # attributes around which a user's function is tried for being monotone
    judged_sets: int = 1 << 15  # clauses, and reducts, past which a judge's store starts again
    verdict_words: int = 1 << 18  # words of one thread's table of verdicts
    latest_words: int = 1 << 14  # words of its latest clauses, and of its latest reducts; a power of two
    steady_share: int = 32  # a search for a minimum has this part of both, since it clears them for every call
    pending_levels: int = 64  # levels of cubes in the partition kernel; a deeper search hands them back
    partition_call_work: int = 60_000  # work to call that kernel
    rising_share: int = 3  # times the work of the search for a cheaper set, to the search at the lower bound
    learning_leader_share: int = 6  # times the other's work, to learning or the search, whichever last raised the bound
    narrow_gap: int = 3  # attributes between the bounds, within which learning seldom catches up
    walk_share: int = 4  # the walk gets this part of the others' work, and that part again once it stops gaining
    walk_step_work: int = 2_000_000  # work of one step's search, at least
    walk_drops: int = 4  # attributes that a step takes out, at most
    grace_seconds: float = 0.3  # seconds past the limit, for a task of tests to end so that a checkpoint can follow
    group_test_work: int = 40_000  # work of NumPy's calls in one test of a set on groups

    # The report
    drawing_seconds: float = 2.0  # seconds of its time limit that are set aside for the plots and the page
    glance_seconds: float = 3.0  # seconds for its trade-off, and for its rules; both give what they have by then
    counted_optima: int = 1000  # optimal reducts that it lists to count them
    scan_vector_rows: int = 10_000  # rows; with more, it leaves out the heuristic that compares all pairs
    swap_sample: int = 2000  # reducts in which stand-ins are sought, at most
    least_swap_sample: int = 100  # reducts, likewise at least
    swap_work: int = 200_000_000  # words of clauses read for them, which decides between the two

    # Limits past which a job is refused, as docs/limits.md states them
    max_clause_bytes: int = 1 << 29  # bytes of the minimal discernibility set
    max_optima_words: int = 1 << 26  # words of optimal reducts: one a name, and eight a reduct
    max_frame_cells: int = 1 << 30  # cells of a frame of reducts, at a byte each
    max_verdicts: int = 10_000_000  # verdicts held at once
    max_crosscheck_words: int = 1 << 24  # words of each engine's list
    max_matrix_rows: int = 500  # rows of a printed matrix
    max_tree_bytes: int = 1 << 30  # bytes of candidates in `tree` and `expansion`
    max_scan_vector_bytes: int = 1 << 28  # bytes of clauses in the scan vector
    max_tie_sets: int = 20_000  # sets that following every tie may reach
    max_condition_bytes: int = 1 << 30  # bytes of the rows that meet each condition, when rules are grown
    max_rule_bytes: int = 1 << 29  # bytes of the rules that a cover chooses from, or that vote
    # inconsistent rows times decisions, under `generalized` and for approximations
    max_possible_decisions: int = 1 << 30
    max_spelled_names: int = 50_000_000  # names in the clauses or the matrix that `info` lists
    max_verified_decisions: int = 1 << 24  # possible decisions of all rows, where rows form no groups
    max_sample: int = 1_000_000  # reducts in a sample
    max_possible_words: int = 1 << 26  # words of the rows' sets of possible decisions, under an epsilon

    def change(self, **changes: float) -> None:
        """Put a changed table in place of this one, for the whole process."""
        if unknown := changes.keys() - Tunables.__annotations__.keys():
            raise TypeError(f"There is no tunable {min(unknown)}.")
        self.__dict__ = vars(self) | changes

    @contextmanager
    def changed(self, **changes: float) -> Iterator[None]:
        """As `change`. On leaving, this and every other change made meanwhile is undone."""
        before = vars(self)
        self.change(**changes)
        try:
            yield
        finally:
            self.__dict__ = before


tuned = Tunables()
