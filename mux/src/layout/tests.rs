//! Layouts as tmux users expect them, and what holds for every tree at every size.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use ratatui::layout::{Position, Rect};
use tau_protocol::Direction::{self, Down, Left, Right, Up};
use tau_protocol::SurfaceId;

use super::arrangement::{MIN_COLS, MIN_ROWS};
use super::tree::MAX_DEPTH;
use super::*;

const AREA: Rect = Rect::new(0, 0, 80, 23);

fn id(number: usize) -> SurfaceId {
    SurfaceId(number as _)
}

fn ids(count: usize) -> Vec<SurfaceId> {
    (0..count).map(id).collect()
}

/// Starts from pane 0; each step halves a pane and adds the next number.
fn tree(steps: &[(usize, Direction)]) -> Tree {
    let mut tree = Tree::Leaf(id(0));
    for (step, &(target, direction)) in steps.iter().enumerate() {
        tree.split(id(target), id(step + 1), direction, 0.5, AREA).unwrap();
    }
    tree
}

fn sizes(tree: &Tree) -> Vec<(u16, u16)> {
    tree.arrange(AREA).tiles.iter().map(|tile| (tile.content.width, tile.content.height)).collect()
}

fn widths(tree: &Tree) -> Vec<u16> {
    sizes(tree).iter().map(|size| size.0).collect()
}

#[test]
fn the_new_pane_goes_on_the_side_asked_for() {
    assert_eq!(tree(&[(0, Right)]).leaves(), [id(0), id(1)]);
    assert_eq!(tree(&[(0, Up)]).leaves(), [id(1), id(0)]);
    assert_eq!(sizes(&tree(&[(0, Left)])), [(40, 22), (39, 22)]);
    assert_eq!(sizes(&tree(&[(0, Down)])), [(80, 11), (80, 10)]);
}

#[test]
fn a_split_with_no_room_names_the_sizes_and_changes_nothing() {
    let mut tree = Tree::Leaf(id(0));
    let error = tree.split(id(0), id(1), Right, 0.5, Rect::new(0, 0, 4, 10)).unwrap_err();
    assert_eq!(error.to_string(), "no room to split: the pane is 4x9 and must be at least 5x1");
    assert_eq!(tree.split(id(7), id(1), Right, 0.5, AREA), Err(NoRoom::NotTiled(id(7))));
    assert_eq!(tree, Tree::Leaf(id(0)));
}

#[test]
fn the_deepest_tree_survives_json() {
    let (mut tree, area) = (Tree::Leaf(id(0)), Rect::new(0, 0, 500, 50));
    for step in 0..MAX_DEPTH {
        tree.split(id(step), id(step + 1), Right, 1.0, area).unwrap();
    }
    assert_eq!(tree.split(id(MAX_DEPTH), id(99), Right, 0.5, area), Err(NoRoom::TooDeep));
    assert_eq!(serde_json::from_str::<Tree>(&serde_json::to_string(&tree).unwrap()).unwrap(), tree);
}

#[test]
fn a_removed_pane_leaves_its_room_to_its_sibling_and_the_last_one_stays() {
    let mut columns = tree(&[(0, Right), (0, Right)]);
    columns.remove(id(0));
    assert_eq!(columns, Tree::pair(Axis::Horizontal, 0.5, Tree::Leaf(id(2)), Tree::Leaf(id(1))));
    [0, 1, 2].into_iter().for_each(|number| columns.remove(id(number)));
    assert_eq!(columns, Tree::Leaf(id(2)));
}

#[test]
fn rotate_and_replace_keep_the_tiles() {
    let mut tree = tree(&[(0, Right), (1, Down)]);
    let before = sizes(&tree);
    tree.rotate(false);
    assert_eq!(tree.leaves(), [id(1), id(2), id(0)]);
    tree.rotate(true);
    tree.replace(id(1), id(5));
    assert_eq!(tree.leaves(), [id(0), id(5), id(2)]);
    assert_eq!(sizes(&tree), before);
}

#[test]
fn neighbours_wrap_round_and_prefer_the_latest_used() {
    let tree = tree(&[(0, Right), (1, Down)]);
    assert_eq!(tree.neighbour(id(0), Right, AREA, &[]), Some(id(1)));
    assert_eq!(tree.neighbour(id(0), Right, AREA, &[id(0), id(2), id(1)]), Some(id(2)));
    assert_eq!(tree.neighbour(id(0), Left, AREA, &[id(2)]), Some(id(2)));
    assert_eq!(tree.neighbour(id(2), Down, AREA, &[id(0)]), Some(id(1)));
    assert_eq!(tree.neighbour(id(0), Up, AREA, &[]), None);
}

#[test]
fn resize_moves_the_right_border_unless_the_pane_is_last() {
    let mut columns = tree(&[(0, Right), (0, Right)]);
    assert_eq!(widths(&columns), [20, 19, 39]);
    assert!(columns.resize(id(2), Right, 5, AREA));
    assert_eq!(widths(&columns), [20, 24, 34]);
    assert!(columns.resize(id(1), Left, 1, AREA));
    assert_eq!(widths(&columns), [20, 23, 35]);
    assert!(columns.resize(id(1), Left, u16::MAX, AREA));
    assert_eq!(widths(&columns), [20, MIN_COLS, 56]);
    assert!(!columns.resize(id(1), Left, 1, AREA) && !columns.resize(id(1), Up, 1, AREA));
}

#[test]
fn a_dragged_border_follows_the_pointer() {
    let mut tree = tree(&[(0, Right), (1, Down)]);
    assert_eq!(tree.border_at(Position::new(50, 0), AREA), None);
    let column = tree.border_at(Position::new(40, 3), AREA).unwrap();
    let title = tree.border_at(Position::new(50, 12), AREA).unwrap();
    assert!(tree.drag(&column, Position::new(30, 9), AREA) && tree.drag(&title, Position::new(0, 5), AREA));
    assert_eq!(sizes(&tree), [(30, 22), (49, 4), (49, 17)]);
    tree.remove(id(2));
    assert!(!tree.drag(&title, Position::new(0, 9), AREA));
}

#[test]
fn presets_have_the_shapes_of_their_names() {
    let shape = |preset, count| sizes(&Tree::preset(preset, &ids(count)).unwrap());
    assert_eq!(shape(Preset::EvenHorizontal, 3), [(26, 22); 3]);
    assert_eq!(shape(Preset::EvenVertical, 3), [(80, 7), (80, 7), (80, 6)]);
    assert_eq!(shape(Preset::MainHorizontal, 3), [(80, 13), (40, 8), (39, 8)]);
    assert_eq!(shape(Preset::MainVertical, 3), [(48, 22), (31, 11), (31, 10)]);
    assert_eq!(shape(Preset::Tiled, 5), [(40, 7), (39, 7), (40, 7), (39, 7), (80, 6)]);
    assert_eq!(Tree::preset(Preset::Tiled, &[]), None);
}

#[test]
fn fractions_follow_the_ratios() {
    let fractions = tree(&[(0, Right), (1, Down)]).fractions();
    assert_eq!(fractions[0], (id(0), Fraction { x: 0.0, y: 0.0, w: 0.5, h: 1.0 }));
    assert_eq!(fractions[2], (id(2), Fraction { x: 0.5, y: 0.5, w: 0.5, h: 0.5 }));
}

fn any_direction() -> impl Strategy<Value = Direction> {
    select(vec![Left, Right, Up, Down])
}

fn any_ratio() -> impl Strategy<Value = f64> {
    prop_oneof![8 => -0.1..1.1, 1 => Just(f64::NAN)]
}

fn any_tree() -> impl Strategy<Value = Tree> {
    prop::collection::vec((any::<Index>(), any_direction(), any_ratio()), 0..14).prop_map(|steps| {
        let mut tree = Tree::Leaf(id(0));
        for (step, (target, direction, ratio)) in steps.into_iter().enumerate() {
            let _ = tree.split(*target.get(&tree.leaves()), id(step + 1), direction, ratio, Rect::new(0, 0, 200, 60));
        }
        tree
    })
}

fn any_area() -> impl Strategy<Value = Rect> {
    (0..30u16, 0..3u16, prop_oneof![0..14u16, 0..120u16], 0..40u16).prop_map(|(x, y, w, h)| Rect::new(x, y, w, h))
}

proptest! {
    #[test]
    fn tiles_cover_any_area_exactly_once(tree in any_tree(), area in any_area()) {
        let Arrangement { tiles, separators, .. } = tree.arrange(area);
        prop_assert_eq!(tiles.iter().map(|tile| tile.surface).collect::<Vec<_>>(), tree.leaves());
        let parts = tiles.iter().flat_map(|tile| [tile.title, tile.content]).chain(separators);
        let mut covered: Vec<Position> = parts.filter(|part| !part.is_empty()).flat_map(Rect::positions).collect();
        covered.sort_by_key(|cell| (cell.y, cell.x));
        prop_assert_eq!(covered, area.positions().collect::<Vec<_>>());
        for Tile { content, .. } in tiles {
            let is_usable = content.width >= MIN_COLS.min(area.width) && content.height >= MIN_ROWS;
            prop_assert!(is_usable || (content.is_empty() && !tree.fits(area)));
        }
    }

    #[test]
    fn a_split_gives_the_promised_size_and_moves_no_other_tile(
        mut tree in any_tree(), area in any_area(), target: Index, direction in any_direction(), ratio in any_ratio(),
    ) {
        let (target, before) = (*target.get(&tree.leaves()), tree.arrange(area));
        let promised = tree.size_after_split(target, direction, ratio, area);
        let result = tree.split(target, id(99), direction, ratio, area);
        let after = tree.arrange(area);
        prop_assert_eq!(promised, result.map(|()| after.tile(id(99)).unwrap().content));
        for tile in before.tiles.iter().filter(|tile| tile.surface != target) {
            prop_assert_eq!(after.tile(tile.surface), Some(tile));
        }
        tree.remove(id(99));
        prop_assert_eq!(tree.arrange(area), before);
    }

    #[test]
    fn resize_moves_one_border_by_the_cells_asked_for(
        mut tree in any_tree(), area in any_area(), target: Index, direction in any_direction(), cells in 1..8u16,
    ) {
        let (axis, before) = (Axis::of(direction), tree.arrange(area));
        let has_moved = tree.resize(*target.get(&tree.leaves()), direction, cells, area);
        let after = tree.arrange(area);
        let mut moves = std::collections::BTreeSet::new();
        let mut is_stopped = false;
        for (old, new) in before.tiles.iter().zip(&after.tiles).filter(|(old, new)| old != new) {
            prop_assert_eq!(axis.across().span(old.area()), axis.across().span(new.area()));
            is_stopped |= axis.extent(new.area()) == axis.tile_minimum();
            let (old, new) = (axis.span(old.area()), axis.span(new.area()));
            moves.extend([(old.start, new.start), (old.end + axis.gap(), new.end + axis.gap())]);
        }
        moves.retain(|(from, to)| from != to);
        prop_assert_eq!(moves.len(), usize::from(has_moved));
        for (from, to) in moves {
            prop_assert_eq!(to > from, matches!(direction, Right | Down));
            prop_assert!(from.abs_diff(to) == cells || (is_stopped && from.abs_diff(to) < cells));
        }
    }

    #[test]
    fn the_way_back_from_a_neighbour_is_the_opposite_direction(tree in any_tree(), area in any_area(), from: Index) {
        let from = *from.get(&tree.leaves());
        for (there, back) in [(Left, Right), (Up, Down)] {
            if let Some(to) = tree.neighbour(from, there, area, &[]) {
                prop_assert_eq!(tree.neighbour(to, back, area, &[from]), Some(from));
            }
        }
    }

    #[test]
    fn presets_keep_the_order_and_even_ones_differ_by_a_cell_at_most(count in 1..27usize) {
        for preset in Preset::ALL {
            prop_assert_eq!(Tree::preset(preset, &ids(count)).unwrap().leaves(), ids(count));
        }
        let widths = widths(&Tree::preset(Preset::EvenHorizontal, &ids(count)).unwrap());
        prop_assert!(widths.iter().max().unwrap() - widths.iter().min().unwrap() <= 1);
    }
}
