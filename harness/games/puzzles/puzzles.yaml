# Each puzzle's rules and controls, which together make its goal.
#
# keys       the only keys that reach it, besides `u`; `keypad` sends digits as the keypad's
# hides      it deals from the secret, and has no undo
# scripted   solutions.js can solve it
# presets    only presets whose name holds this word are offered
# default    the default preset, where random play often wins the puzzle's own

blackbox:
  title: Black Box
  summary: Find hidden balls by firing beams at them.
  hides: true
  scripted: true
  rules: >-
    Balls are hidden in the box, and you must find where. A beam fired from the rim runs straight. A ball
    right ahead absorbs it (H). A ball diagonally ahead turns it a quarter turn away from that ball. A beam
    that comes back to where it began, or that has a ball diagonally ahead as it enters, is reflected (R).
    Any other beam shows one number at both its ends. Any placing that gives the same result for every beam wins.
  controls: >-
    Click a square of the rim to fire. Click inside the box to mark or unmark a ball. The line at the bottom
    says how many to mark; then a button appears in the top left corner, which checks them. A failed check
    shows one beam that disagrees, and play goes on.
bridges:
  title: Bridges
  summary: Join numbered islands into one network.
  rules: >-
    Join all the islands into one network with horizontal and vertical bridges. An island's number is how
    many bridges end at it. At most two bridges join the same two islands, and bridges never cross.
  controls: >-
    Drag from an island to its neighbour to add a bridge. Drag again for a second, and once more to remove
    both. Clicking an island locks or unlocks its bridges.
cube:
  title: Cube
  summary: Roll a solid until it has picked up all the paint.
  keys: [arrows, digits]
  keypad: true
  rules: >-
    Roll the solid about the grid until all its faces are blue at once. Whenever a face lands on a cell,
    the face and the cell swap colours.
  controls: >-
    Press an arrow key, or click to one side of the solid, to roll it one cell that way. On a grid of
    triangles, 7, 9, 1 and 3 roll it up-left, up-right, down-left and down-right.
dominosa:
  title: Dominosa
  summary: Pair up a grid of numbers into a full set of dominoes.
  scripted: true
  rules: >-
    Cover the whole grid with dominoes, each on two neighbouring numbers, so that every pair of numbers,
    doubles included, occurs exactly once.
  controls: >-
    Click between two numbers to lay or lift a domino. Right-click there to draw a dividing line as a note.
fifteen:
  title: Fifteen
  summary: Slide numbered tiles into order.
  keys: [arrows]
  rules: >-
    Slide the tiles until their numbers rise from left to right, row by row, with the gap at the bottom right.
  controls: >-
    Click a tile in the gap's row or column to slide it, and any tiles between, towards the gap. An arrow
    key slides the tile beside the gap in the arrow's direction.
filling:
  title: Filling
  summary: Fill in digits so that each region is as large as its digit.
  keys: [digits, arrows]
  rules: >-
    Put a digit from 1 to 9 in every empty square. Equal digits that touch along a side form a region, and
    each region must have as many squares as its digit says. A region need not hold a given digit.
  controls: >-
    Click a square, or drag across several, and press a digit. 0 clears them. The arrow keys move a cursor.
flip:
  title: Flip
  summary: Light every square, flipping several at a time.
  scripted: true
  rules: >-
    Make all the squares light. Each square flips a group of squares between light and dark, and the small
    diagram in it shows which.
  controls: Click a square to flip its group.
flood:
  title: Flood
  summary: Flood the grid with one colour within a limit of moves.
  rules: >-
    Make the whole grid one colour within the number of moves shown at the bottom. Each move recolours the
    patch that holds the top left square, which so merges with its neighbours of the new colour. You lose
    when the moves run out.
  controls: Click any square to give the patch that square's colour.
galaxies:
  title: Galaxies
  summary: Divide the grid into regions that are symmetric about their dots.
  scripted: true
  rules: >-
    Divide the grid into connected regions with one dot each. A region must look the same after half a turn
    about its dot, and must have no line inside it. A finished region is highlighted.
  controls: Click the side of a square to draw or remove a line there.
guess:
  title: Guess
  summary: Work out a hidden row of colours.
  hides: true
  scripted: true
  keys: [digits, arrows, Enter, l]
  rules: >-
    Find the hidden row of colours, in which a colour may repeat. After each guess you get a black mark for
    each peg of the right colour in the right place, and a white mark for each other peg whose colour belongs
    elsewhere. You lose when the rows run out.
  controls: >-
    Press a digit for each peg, where 1 is the top colour of the tray, and then Enter to submit the row. The
    left and right arrows move along the row, up and down choose a colour that Enter puts on a peg, and l shows
    the colours' digits. Or drag colours from the tray into the row, and click the small marks beside it to submit.
inertia:
  title: Inertia
  summary: Collect the gems with a ball that slides until it is stopped.
  keys: [arrows, digits]
  keypad: true
  rules: >-
    Collect every gem with the green ball. It slides in one of eight directions, picking up gems, until a
    wall is in its way or it reaches a dashed circle. If it meets a black mine you lose, even on the move that
    takes the last gem.
  controls: >-
    Click in the direction in which the ball should go, or press an arrow key. 7, 9, 1 and 3 send it up-left,
    up-right, down-left and down-right.
keen:
  title: Keen
  summary: Complete a Latin square from arithmetic clues.
  keys: &entry_keys [digits, arrows, Backspace]
  rules: >-
    Fill the grid with the digits from 1 to its width, each once in every row and column. The digits of each
    outlined block must give its number when combined by its sign, in either order for minus and divide. Where no
    signs are shown, multiply. A digit may repeat within a block.
  controls: &entry >-
    Click a square and press a digit to fill it, or Backspace to clear it. The arrow keys move the selection.
    After a right-click, a digit is only a pencil note.
lightup:
  title: Light Up
  summary: Place lamps so that every square is lit.
  scripted: true
  rules: >-
    Place lamps until every white square is lit. A lamp shines along its row and column as far as a black
    square, and must not shine on another lamp. A number says how many lamps share a side with its square.
  controls: Click a square to place or remove a lamp. Right-click to note that it has none.
loopy:
  title: Loopy
  summary: Draw one loop that fits the numbers.
  scripted: true
  rules: >-
    Draw one closed loop along the grid's lines, which never branches or touches itself. A number says how
    many sides of its cell belong to the loop.
  controls: >-
    Click a yellow line to make it black, and so part of the loop; click again to take it back. Right-click
    a line to rule it out as a note.
magnets:
  title: Magnets
  summary: Place magnets to match the counts of their poles.
  rules: >-
    Make each domino either a magnet, with a + end and a - end, or neutral. Equal poles must not share a side.
    The numbers at the top and left count the + poles of their column or row, and those at the bottom and right
    count the - poles. No domino may be left undecided.
  controls: >-
    Click one end of a domino to put + there; further clicks reverse it and clear it. Right-click an empty
    domino once to make it neutral; further right-clicks note it with question marks and clear it.
map:
  title: Map
  summary: Colour a map with four colours.
  rules: >-
    Give every region one of the four colours, so that regions with a common border differ. Regions that meet
    only at a point may be alike. The colours given at the start are fixed.
  controls: >-
    Drag from a coloured region to another region to copy the colour there. Drag from a blank region to clear one.
mines:
  title: Mines
  summary: Clear a minefield that never needs a guess.
  hides: true
  scripted: true
  rules: >-
    Open every square that holds no mine. Opening a mine loses. A number counts the mines in the eight squares
    around it. Begin at the green dot, which is safe; from there you never need to guess.
  controls: >-
    Click a square to open it, and right-click to set or remove a flag. Clicking a number that has as many
    flags around it opens its other neighbours.
mosaic:
  title: Mosaic
  summary: Shade squares to match the counts around each number.
  rules: >-
    Make every square black or white. A number counts the black squares in the three by three block around
    it, its own square included.
  controls: >-
    Click an undecided square to make it black, or right-click to make it white. Further clicks go through
    the three states. Dragging along a row or column colours the undecided squares on the way.
net:
  title: Net
  summary: Turn tiles to join up a network.
  rules: &network >-
    Make all the tiles into one connected network, with no loop and no loose end. Tiles that are joined to the
    central source light up. Wires cannot pass a red wall; where the border has none, they go on at the opposite side.
  controls: >-
    Click a tile to turn it anticlockwise, or right-click to turn it clockwise. A middle click locks or unlocks it.
netslide:
  title: Netslide
  summary: Slide rows and columns to join up a network.
  rules: *network
  controls: &slide >-
    Click an arrow at the border to slide its row or column one place that way, or right-click for the other
    way. The tile that is pushed out comes back in at the far end.
palisade:
  title: Palisade
  summary: Fence the grid into regions of one size.
  rules: >-
    Divide the grid into connected regions, all of the size shown at the bottom, with no wall inside a region.
    A number says how many of its square's four sides are walls. The outer border counts.
  controls: >-
    Click the side of a square to build or remove a wall. Right-click it to note that it has none.
pattern:
  title: Pattern
  summary: Shade a grid from the lengths of its runs.
  rules: >-
    Make every square black or white, leaving none grey. The numbers at a row or column are the lengths of its
    runs of black squares, in order, with white between the runs.
  controls: >-
    Click for black, right-click for white and middle-click for grey. Drag with that button to colour a
    stretch of a row or column.
pearl:
  title: Pearl
  summary: Thread one loop through black and white pearls.
  rules: >-
    Draw one closed loop through the middles of squares, which passes every pearl and never crosses itself.
    It turns at a black pearl, and runs straight through the squares before and after. It runs straight through
    a white pearl, and turns in at least one of the squares before and after. Other squares may stay empty.
  controls: >-
    Drag through squares to draw the line, or along it to erase. Clicking the side between two squares adds
    or removes that one link.
pegs:
  title: Pegs
  summary: Jump pegs over each other until one is left.
  # The other boards are the same for every seed, or nearly so.
  presets: random
  default: random-7x7
  rules: >-
    Leave only one peg. A peg jumps along a row or column, over the peg next to it and into an empty hole
    just beyond; the jumped peg is removed. You lose if several pegs are left and none can jump.
  controls: Drag a peg to the hole in which it is to land.
range:
  title: Range
  summary: Blacken squares to limit how far each number sees.
  scripted: true
  rules: >-
    Blacken some empty squares. A number counts the white squares that it sees along its row and column, as far
    as a black square or the border, and counts itself once. Black squares must not share a side, and all white
    squares must stay connected.
  controls: >-
    Click a square to blacken it, or right-click to note it as white with a dot. Further clicks go through the three states.
rect:
  title: Rectangles
  summary: Cut the grid into rectangles of given areas.
  rules: >-
    Divide the whole grid into rectangles. Each must hold exactly one number, which is its area in squares.
  controls: >-
    Drag from one corner point of a rectangle to the opposite one to draw it. Click the side of a square to
    add or remove that one line.
samegame:
  title: Same Game
  summary: Clear the board by removing groups of one colour.
  default: 15x10-4-colours
  rules: >-
    Remove every square. You can remove a group of two or more squares of one colour that touch along their
    sides. Those above then fall, and columns move left to close any gap. You lose if squares remain but no
    group does. The points shown do not count.
  controls: Click a group to select it, and click it again to remove it.
signpost:
  title: Signpost
  summary: Link all squares into one path along their arrows.
  rules: >-
    Link all the squares into one chain from 1 to the highest number. Each square's successor lies in the
    direction of its arrow, at any distance. A given number fixes that square's place in the chain.
  controls: >-
    Drag from a square to its successor to link them. Drag a square off the grid to cut its links.
singles:
  title: Singles
  summary: Black out numbers until none repeats.
  scripted: true
  rules: >-
    Black out squares until no number shows twice in a row or column. Black squares must not share a side,
    and all the others must stay connected along their sides.
  controls: Click a square to black it out or restore it. Right-click to circle it as a note.
sixteen:
  title: Sixteen
  summary: Slide whole rows and columns to sort the tiles.
  rules: Arrange the tiles so that their numbers rise from left to right, row by row.
  controls: *slide
slant:
  title: Slant
  summary: Put a diagonal in every square without making a loop.
  scripted: true
  rules: >-
    Draw one diagonal in every square. A circled number says how many diagonals meet at that point, and the
    diagonals must never close a loop.
  controls: >-
    Click an empty square for a diagonal from top left to bottom right, or right-click for the other one.
    Further clicks go through the three states.
solo:
  title: Solo
  summary: Sudoku, with jigsaw, diagonal and killer variants.
  keys: [digits, arrows, Backspace, a, b, c, d, e, f, g]
  rules: >-
    Fill the grid with the numbers from 1 to its width, each once in every row, column and heavily outlined
    block. Numbers past 9 are the letters from a on. If the two long diagonals are shaded, the rule holds for them
    too. If there are cages with a small total, each must add up to it without repeating a number.
  controls: *entry
tents:
  title: Tents
  summary: Pitch a tent beside every tree.
  scripted: true
  rules: >-
    Give each tree a tent of its own, in a square that shares a side with it. Tents must not touch each other,
    even at a corner. The numbers count the tents in their row or column.
  controls: Click an empty square to pitch a tent, and again to remove it. Right-click to note it as grass.
towers:
  title: Towers
  summary: Complete a Latin square from its skylines.
  keys: *entry_keys
  rules: >-
    Fill the grid with towers of heights from 1 to its width, each height once in every row and column. A
    number outside says how many towers are seen from there, where a tower hides all lower ones behind it.
  controls: *entry
tracks:
  title: Tracks
  summary: Lay a railway from A to B.
  rules: >-
    Lay one track from A to B that uses the given pieces. In each square it runs straight or turns, and it
    never branches or crosses itself. The numbers count the squares with track in their row or column.
  controls: >-
    Click the side between two squares to lay or lift track across it. A click in the middle of a square only
    notes that it has track, and a right-click that it has none.
twiddle:
  title: Twiddle
  summary: Rotate blocks of tiles to sort them.
  rules: >-
    Arrange the tiles so that their numbers never fall from left to right, row by row. If the tiles bear
    triangles, all must also point up. A move turns a square block of tiles, which is two by two unless the
    variant says otherwise.
  controls: Click the centre of a block to turn it anticlockwise, or right-click to turn it clockwise.
undead:
  title: Undead
  summary: Place monsters in a hall of mirrors.
  keys: [g, v, z, arrows, Backspace]
  rules: >-
    Put a ghost, a vampire or a zombie in every square without a mirror, in the totals shown at the top. A
    number at the border counts the monsters seen from there along a line of sight that the mirrors bend. Vampires
    are seen only before the first mirror, ghosts only after it, and zombies always. A monster passed twice counts twice.
  controls: >-
    Click a square and press g, v or z to fill it, or Backspace to clear it. The arrow keys move the selection.
unequal:
  title: Unequal
  summary: Complete a Latin square from signs between its squares.
  keys: *entry_keys
  rules: >-
    Fill the grid with the digits from 1 to its width, each once in every row and column. A sign between two
    squares points at the smaller digit. The Adjacent variant has bars instead: neighbours differ by one if, and
    only if, a bar stands between them.
  controls: *entry
unruly:
  title: Unruly
  summary: Balance black and white, with no three in a line.
  scripted: true
  rules: >-
    Make every square black or white, so that each row and column has equally many of both, and nowhere do
    three of one colour follow each other in a row or column.
  controls: >-
    Click an empty square for black, or right-click for white. Further clicks go through the three states.
untangle:
  title: Untangle
  summary: Move points until no lines cross.
  rules: Move the points until no two of the lines between them cross.
  controls: Drag a point to move it.
