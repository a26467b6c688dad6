"""Word lists, written for Fogbox."""
# ruff: noqa: SIM905

FIVE_LETTER_WORDS = """
    abbey abyss acorn adept adobe affix agile aisle alder algae alibi allay aloft amber amble
    ample anvil aorta aphid apron arbor ardor aroma ashen askew aspen atoll attic audit augur
    avert axiom azure bagel baize balmy banjo barge basin baton bayou beech beret berth bevel
    bison bleak blimp bluff borax bough brawn briar brine brisk broth budge bugle burly cabal
    cacao cairn canny caper cargo cedar chaff chasm chide chime chord cider cinch civic cleat
    cleft cloak clove cobra comet conch copse coral covet crass crave creed crepe crimp crypt
    cumin curio cynic dally daunt decoy delta delve denim depot dirge ditto dogma dowel dowry
    drawl dregs droll dross dwarf dwell easel ebony edict egret eject elegy elope ember emcee
    enact epoch equip ethos evoke exalt exile expel fable facet farce feign femur ferry fetid
    fjord flail flask fleck flint flume foray forge foyer frond froth fudge fugue gable gaffe
    gamut gaudy gauze gavel gecko girth glade glean glint glyph gnash gnome gorge gouge gourd
    graft grime gruel guile guise gulch gusto halve harpy haste hatch haven hazel heath hedge
    helix heron hinge hoard hoist hovel humid husky hutch hydra hyena icing idiom idyll igloo
    impel inept inert ingot inlet irate ivory jaunt jetty jewel jiffy joist joust juror karma
    kayak khaki kiosk knack knave knead knoll krill ladle lapel lapse larch larva latch lathe
    ledge lemur lilac lithe llama lofty lucid lunge lurch lymph lyric madly mango manor maple
    marsh mauve maxim melee midge mimic mirth mocha molar moose motif mound mulch mural murky
    myrrh nadir naive navel nexus niche nifty nomad notch nudge nylon nymph oaken oasis ochre
    offal olive omega onset optic orbit otter ounce ovoid oxide ozone paddy parka patio pecan
    perch peril pique pivot pixel plaid plait plank plumb plume poach polka prawn preen prism
    prong prowl psalm pulse purge quail qualm quark quart quash quell query quill quilt quirk
    quota rabid radon ravel raven rebus regal relic resin retch rhyme ridge rigor rivet roost
    rouse ruddy runic rusty sable salve satyr sauna savvy scald scarp scion scoff scone scour
    sedge serum shale shard sheaf shoal shrew shrub sieve sinew siren skiff skulk slake sleet
    sloop sloth smelt snipe sonar spawn spire sprig spurn squab squid staid stave stoat stoic
    suave sumac surly swath swoon sylph synod taboo tacit talon taper tapir tarot tawny tempo
    tepid terse thane thorn throb thyme tiara tithe tonic topaz torso totem trawl tripe trove
    truce tryst tulip tunic tweak twine udder ulcer umbra uncut unify usher usurp vague valet
    valve vault venom verge verve vicar vigil vinyl viola viper visor vixen vogue vouch wafer
    waive waltz weave wedge wharf whelk whelp whisk whorl wield wince winch wispy wrath wrest
    wryly yacht yearn yeast yield yodel yokel zebra zesty zonal
""".split()

LONG_WORDS = """
    almanac anchovy antenna archway bailiff balcony bassoon bellows biscuit blanket buffalo
    cabinet caravan chimney citadel compass cricket crimson cyclone dolphin dungeon eclipse
    emerald fiction flannel furnace galleon gazelle glacier gondola granite halibut hammock
    harpoon horizon iceberg javelin juniper kestrel lantern lattice lozenge mammoth mineral
    monsoon mustard nostril oatmeal obelisk orchard paprika parsnip phantom pyramid quarrel
    rhubarb saffron scallop sequoia sextant thimble thistle tornado trellis typhoon vaccine
    vinegar volcano warbler whisker
    abstract alphabet aqueduct backpack barnacle blizzard bracelet broccoli calendar cardigan
    catapult chestnut chipmunk cinnamon clarinet crescent cucumber daffodil dinosaur doorknob
    eggplant envelope equation flamingo fortress fountain gargoyle goldfish gradient hedgehog
    hibiscus horsefly hydrogen jamboree kangaroo keyboard labourer lavender lifeboat mackerel
    magnolia mandolin marigold molecule mosquito mushroom nautilus nitrogen obsidian omelette
    ornament pendulum pheasant platypus porridge quadrant quagmire reindeer sapphire scaffold
    scorpion skeleton squirrel tapestry tortoise trombone umbrella vineyard windmill zeppelin
    accordion albatross algorithm apparatus artichoke asparagus avalanche badminton barometer
    blueprint boomerang bumblebee butterfly carpenter cathedral chameleon chrysalis clockwork
    cormorant crocodile dandelion dragonfly driftwood evergreen firebrick flagstone gladiator
    gyroscope harmonica hourglass hurricane jellyfish labyrinth lightning limestone longitude
    marmalade meteorite metronome microwave nectarine nightfall orchestra parachute parchment
    peninsula pineapple pistachio porcupine quicksand raspberry rectangle saxophone scarecrow
    shipwreck snowflake spaghetti staircase sunflower tangerine telescope turquoise vestibule
    waterfall whirlpool wolverine xylophone
""".split()
